// Preloaded into each timed process: reports its peak resident memory, in KiB, on descriptor 3.
process.on('exit', () => require('node:fs').writeSync(3, `${process.resourceUsage().maxRSS}`));
