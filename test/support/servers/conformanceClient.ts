// What the conformance suite runs: Precis's own pool, given the entry that a user would write for the scenario.
import { createClient, NEVER_ABORTED } from './host.ts';

const scenario = process.env.MCP_CONFORMANCE_SCENARIO ?? '';
const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');

const oauth = {
  clientId: given.client_id,
  clientSecret: given.client_secret,
  privateKey: given.private_key_pem,
  algorithm: given.signing_algorithm,
  idpTokenUrl: given.idp_token_endpoint,
  idpClientId: given.idp_client_id,
  idToken: given.idp_id_token,
  ...(scenario.includes('client-credentials') && { grant: 'client_credentials' }),
  ...(scenario.includes('cross-app') && { grant: 'jwt-bearer' }),
  // Only ever sent as the client's id.
  ...(scenario.includes('cimd') && { clientMetadataUrl: 'https://conformance-test.local/client-metadata.json' }),
};

const client = createClient({ s: { url: process.argv.at(-1), oauth } });

async function useEveryTool() {
  for (const { name } of await client.pool.listTools('s', NEVER_ABORTED)) {
    await client.callTool('s', name, name === 'add_numbers' ? { a: 2, b: 3 } : {});
  }
}

void useEveryTool()
  .catch((error) => {
    console.error(error, client.seen.log);
    process.exitCode = 1;
  })
  .finally(client.close);
