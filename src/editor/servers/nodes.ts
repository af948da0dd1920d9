import { isObject } from '../../common/json.ts';
import type { ListItemTypes } from '../../mcp/lists.ts';

export type PrimitiveNode = {
  readonly [List in keyof ListItemTypes]: {
    readonly kind: List;
    readonly server: string;
    readonly primitive: ListItemTypes[List];
  };
}[keyof ListItemTypes];

/** A row of the Servers view. */
export type ServerNode =
  | { readonly kind: 'server'; readonly server: string }
  | {
      readonly kind: 'group';
      readonly server: string;
      readonly id: string;
      readonly label: string;
      readonly rows: readonly PrimitiveNode[];
    }
  | { readonly kind: 'note'; readonly server: string; readonly text: string }
  | PrimitiveNode;

export function isServerNode(argument: unknown): argument is ServerNode {
  return isObject(argument) && 'kind' in argument && 'server' in argument;
}
