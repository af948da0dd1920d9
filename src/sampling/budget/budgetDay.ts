const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
/** Time zones span 26 hours, so their dates differ by up to two days. */
const DATE_OFFSETS = [-2, -1, 0, 1, 2];
/** A date ends last in UTC−12, this long after it starts in UTC. */
const LATEST_DATE_END_MS = 36 * HOUR_MS;

/** The calendar day of an instant in this process's time zone. Times are milliseconds since the epoch. */
export interface BudgetDay {
  /** `YYYY-MM-DD`. */
  readonly date: string;
  readonly now: number;
  readonly start: number;
  readonly end: number;
}

/** When a reservation was made, and when that day ends in its writer's time zone, if the writer recorded that. */
export interface ReservationTime {
  readonly at: number;
  readonly dayEnd?: number;
}

function formatUtcDate(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

export function getBudgetDay(now = Date.now()): BudgetDay {
  const date = formatUtcDate(now - new Date(now).getTimezoneOffset() * 60_000);
  return { date, now, start: new Date(now).setHours(0, 0, 0, 0), end: new Date(now).setHours(24, 0, 0, 0) };
}

export function getNearbyDates(date: string): string[] {
  return DATE_OFFSETS.map((offset) => formatUtcDate(Date.parse(date) + offset * DAY_MS));
}

/** A reservation in the file of `fileDate` counts until midnight has passed both here and where it was made. */
export function countsTowardsDay({ at, dayEnd }: ReservationTime, fileDate: string, day: BudgetDay): boolean {
  if (at >= day.start) return true;
  if (dayEnd !== undefined) return day.now < dayEnd;
  if (fileDate === day.date) return true;
  // The writer's zone is unknown. It is taken to be this one if the dates agree, and otherwise the worst case.
  const latestEnd = Math.min(at + DAY_MS, Date.parse(fileDate) + LATEST_DATE_END_MS);
  return day.now < latestEnd && getBudgetDay(at).date !== fileDate;
}
