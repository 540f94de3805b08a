/** The `berth` program. A command imports its engine only when it runs, to keep start-up short. */
import { Command } from 'commander';
import metadata from '../../package.json' with { type: 'json' };
import { auditCommand } from './commands/audit.js';
import { capacityCommand } from './commands/capacity.js';
import { convertCommand } from './commands/convert.js';
import { explainCommand } from './commands/explain.js';
import { planCommand } from './commands/plan.js';
import { statusCommand } from './commands/status.js';
import { serveCommand } from './commands/serve.js';
import { scheduleCommand } from './commands/schedule.js';
import { snapshotCommand } from './commands/snapshot.js';
import { schemaCommand } from './commands/schema.js';
import { exitOnClosedPipe, exitWith } from './exit.js';

const program = new Command('berth')
  .description('Predict what Kubernetes will do with a change, what will hang, and the smallest repair.')
  .version(metadata.version)
  .exitOverride();

for (const command of [
  planCommand,
  explainCommand,
  capacityCommand,
  auditCommand,
  statusCommand,
  snapshotCommand,
  scheduleCommand,
  serveCommand,
  convertCommand,
  schemaCommand,
])
  program.addCommand(command.copyInheritedSettings(program));

exitOnClosedPipe();
await program.parseAsync().catch(exitWith);
