// Stands for an editor window that is about to be killed: it starts a server that ignores SIGTERM, and prints the ids.
import { createScriptedEntry } from './entries.ts';
import { createClient } from './host.ts';

const client = createClient({ s: createScriptedEntry() });
console.log(JSON.stringify([(await client.call('s', 'about')).pid, await client.call('s', 'breed')]));
