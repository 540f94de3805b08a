/** The times of a Lease or an Event, which have exactly six decimals. */
export const microTime = (date: Date): string => date.toISOString().replace('Z', '000Z');
