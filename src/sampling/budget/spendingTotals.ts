import { countsTowardsDay, type BudgetDay, type ReservationTime } from './budgetDay.ts';
import type { LedgerEntry } from './ledgerEntry.ts';

/** Amounts are integer nanodollars, so that rounding errors do not accumulate. */
export const UNITS_PER_DOLLAR = 1e9;
/** Midnight is on a multiple of this in every time zone, so reservations within one interval expire together. */
const GROUP_INTERVAL_MS = 15 * 60_000;

type ReservationEntry = Extract<LedgerEntry, { type: 'reserve' }>;

/** The sums of one server's reservations that expire together. */
export interface SpendingGroup extends ReservationTime {
  readonly server: string;
  readonly open: Set<ReservationEntry>;
  requests: number;
  units: number;
  estimates: number;
}

export function toUnits(dollars: number): number {
  return Math.round(dollars * UNITS_PER_DOLLAR);
}

/** The totals of one ledger file. Every window applies entries in file order, so all accept the same reservations. */
export class SpendingTotals {
  readonly #date: string;
  readonly #open = new Map<string, { reservation: ReservationEntry; group: SpendingGroup }>();
  readonly #groups = new Map<string, SpendingGroup>();
  #units = 0;

  constructor(date: string) {
    this.#date = date;
  }

  getCurrentGroups(day: BudgetDay): SpendingGroup[] {
    return [...this.#groups.values()].filter((group) => countsTowardsDay(group, this.#date, day));
  }

  /** The US dollars in this file that do not count towards `day`. */
  getExpiredCost(day: BudgetDay): number {
    return this.getCurrentGroups(day).reduce((rest, { units }) => rest - units, this.#units) / UNITS_PER_DOLLAR;
  }

  isOpen(id: string): boolean {
    return this.#open.has(id);
  }

  /** Closes a reservation without settling it, so that its full amount stays counted. */
  abandon(id: string): void {
    const open = this.#open.get(id);
    open?.group.open.delete(open.reservation);
    this.#open.delete(id);
  }

  apply(entry: LedgerEntry): void {
    if (entry.type === 'reserve') {
      if (this.#units + toUnits(entry.cost) > toUnits(entry.budget)) return;
      const group = this.#getGroup(entry);
      this.#open.set(entry.id, { reservation: entry, group });
      group.open.add(entry);
      if (entry.attempt === 1) group.requests++;
      this.#add(group, toUnits(entry.cost), 1);
      return;
    }
    const open = this.#open.get(entry.id);
    if (!open) return;
    this.abandon(entry.id);
    this.#add(open.group, toUnits(entry.cost) - toUnits(open.reservation.cost), entry.isEstimate ? 0 : -1);
  }

  #getGroup({ server, at, dayEnd }: ReservationEntry): SpendingGroup {
    const key = `${Math.floor(at / GROUP_INTERVAL_MS)} ${dayEnd} ${server}`;
    const group = this.#groups.get(key) ?? { server, at, dayEnd, open: new Set(), requests: 0, units: 0, estimates: 0 };
    this.#groups.set(key, group);
    return group;
  }

  #add(group: SpendingGroup, units: number, estimates: number): void {
    group.units += units;
    group.estimates += estimates;
    this.#units += units;
  }
}
