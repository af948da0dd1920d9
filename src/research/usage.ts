import { addUsage, NO_USAGE } from '../common/usage.ts';
import type { ReportUsage } from '../report/schema.ts';
import type { RequestRecord } from '../sampling/record.ts';

export function sumUsage(parts: readonly (ReportUsage | undefined)[]): ReportUsage | undefined {
  const usages = parts.filter((part) => part !== undefined);
  if (usages.length === 0) return undefined;
  return { ...usages.reduce(addUsage, NO_USAGE), models: [...new Set(usages.flatMap(({ models }) => models))] };
}

export function getRequestUsage({ plan, usage }: RequestRecord): ReportUsage | undefined {
  return plan && usage.cost > 0 ? { ...usage, models: [plan.model.id] } : undefined;
}
