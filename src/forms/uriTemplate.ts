import { UriTemplate } from '@modelcontextprotocol/client';

export interface ResourceTemplate {
  readonly parameters: readonly { readonly name: string; readonly required: boolean }[];
  readonly expand: (values: Record<string, string>) => string;
}

/** Parses an RFC 6570 URI template. Query variables are optional, and all others are required. */
export function parseUriTemplate(text: string): ResourceTemplate {
  const template = new UriTemplate(text);
  const required = new UriTemplate(text.replaceAll(/\{[?&][^{}]*\}/g, '')).variableNames;
  return {
    parameters: template.variableNames.map((name) => ({ name, required: required.includes(name) })),
    expand: (values) => template.expand(values),
  };
}
