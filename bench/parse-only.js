// Parses a JSON file of any size with json-ext, and does nothing else. Usage: node parse-only.js FILE
import { createReadStream } from 'node:fs';
import { parseChunked } from '@discoveryjs/json-ext';

await parseChunked(createReadStream(process.argv[2]));
