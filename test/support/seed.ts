/** Property tests see the same inputs on every run. SEED=n tries others. */
import fc from 'fast-check';

fc.configureGlobal({ seed: Number(process.env.SEED ?? 1) });
