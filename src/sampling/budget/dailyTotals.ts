import { hasErrorCode } from '../../common/errors.ts';
import type { ServerSpending } from '../service.ts';
import { toUnits, UNITS_PER_DOLLAR, type SpendingGroup } from './spendingTotals.ts';

/** After this time, a reservation's PID is assumed to have been reused by another process. */
const MAX_ATTEMPT_DURATION_MS = 30 * 60_000;

function isProcessRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return hasErrorCode(error, 'EPERM');
  }
}

function sumBy<T>(items: readonly T[], getValue: (item: T) => number): number {
  return items.reduce((sum, item) => sum + getValue(item), 0);
}

/** A snapshot of the spending that counts against today's budget, over all ledger files. */
export class DailyTotals {
  readonly #groups: readonly SpendingGroup[];
  readonly #units: number;

  constructor(groups: readonly SpendingGroup[]) {
    this.#groups = groups;
    this.#units = sumBy(groups, ({ units }) => units);
  }

  /** US dollars, reservations included. */
  get spent(): number {
    return this.#units / UNITS_PER_DOLLAR;
  }

  fitsBudget(cost: number, budget: number): boolean {
    return this.#units + toUnits(cost) <= toUnits(budget);
  }

  /** Whether `cost` would fit `budget` if every attempt in flight were settled at zero. */
  canFitAfterSettlement(cost: number, budget: number): boolean {
    const inFlight = this.#groups
      .flatMap(({ open }) => [...open])
      .filter(({ at, pid }) => Date.now() - at < MAX_ATTEMPT_DURATION_MS && isProcessRunning(pid));
    return this.#units - sumBy(inFlight, (open) => toUnits(open.cost)) + toUnits(cost) <= toUnits(budget);
  }

  /** Most expensive first. */
  groupByServer(): ServerSpending[] {
    return Array.from(
      Map.groupBy(this.#groups, ({ server }) => server),
      ([server, groups]) => ({
        server,
        requests: sumBy(groups, ({ requests }) => requests),
        cost: sumBy(groups, ({ units }) => units) / UNITS_PER_DOLLAR,
        isEstimate: groups.some(({ estimates }) => estimates > 0),
      }),
    ).toSorted((a, b) => b.cost - a.cost);
  }
}
