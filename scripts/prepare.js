// Builds a checkout on install. `npm install -g` from git runs this without the build tools, so fetch them.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const run = (command) => execSync(command, { stdio: ['ignore', 2, 2] });

if (!existsSync('node_modules/typescript')) run('npm ci --global=false --include=dev --ignore-scripts');
run('npm run build --global=false');
