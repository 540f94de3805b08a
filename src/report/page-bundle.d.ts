/** The types of `#page`, which scripts/bundle.js builds from web/. */
export const script: string;
export const style: string;
