// Replaces the MCP client's Node shims in the bundle. They differ only in the default validator: Precis
// always passes this one, and Ajv would add 130 kB to what the extension host loads.
export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from '@modelcontextprotocol/client/validators/cf-worker';
export const CORS_IS_POSSIBLE = false;
