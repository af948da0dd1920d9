import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { Emitter } from '../../common/emitter.ts';
import { NO_USAGE } from '../../common/usage.ts';
import { getBudgetDay, getNearbyDates } from './budgetDay.ts';
import { DailyTotals } from './dailyTotals.ts';
import { SamplingError } from '../errors.ts';
import { LedgerFile } from './ledgerFile.ts';
import type { AttemptUsage } from '../provider.ts';
import type { ServerSpending } from '../service.ts';

/** The interval at which a request that waits for budget reads other windows' settlements. */
const POLL_INTERVAL_MS = 50;

export interface ReservationRequest {
  readonly server: string;
  readonly model: string;
  readonly attempt: number;
  /** The maximum cost of the attempt, in US dollars. */
  readonly cost: number;
}

/** Replaces a reservation with the actual usage. Never throws. */
export type SettleReservation = (usage: AttemptUsage) => void;

/** The daily budget of all windows. It writes to the local date's file, and reads those that other time zones write. */
export class BudgetLedger {
  readonly #directory: string;
  readonly #getBudget: () => number;
  readonly #settlements = new Emitter();
  readonly #files = new Map<string, LedgerFile>();

  constructor(storageDir: string, budget: () => number) {
    this.#directory = path.join(storageDir, 'ledger');
    this.#getBudget = budget;
  }

  async getSpendingToday(): Promise<ServerSpending[]> {
    await this.#readNewEntries();
    return this.#getTotals().groupByServer();
  }

  /** Whether `cost` fits now, as of the last read. */
  hasBudget(cost: number): boolean {
    return this.#getTotals().fitsBudget(cost, this.#getBudget());
  }

  /** Throws `overBudget` if, as of the last read, `cost` would not fit even if all attempts in flight were free. */
  assertAffordable(cost: number): void {
    const [totals, budget] = [this.#getTotals(), this.#getBudget()];
    if (totals.fitsBudget(cost, budget) || totals.canFitAfterSettlement(cost, budget)) return;
    throw new SamplingError({ code: 'overBudget', budget, spent: totals.spent, needed: cost });
  }

  /** `assertAffordable`, after reading what other windows have written. */
  async checkAffordable(cost: number): Promise<void> {
    await this.#readNewEntries();
    this.assertAffordable(cost);
  }

  /** Waits until `cost` fits the budget. Rejects with `overBudget` once no settlement can make it fit. */
  async waitForBudget(cost: number, signal: AbortSignal): Promise<void> {
    for (;;) {
      await this.checkAffordable(cost);
      signal.throwIfAborted();
      if (this.hasBudget(cost)) return;
      await this.#waitForSettlement();
    }
  }

  /** Waits and rejects like `waitForBudget`. Resolves to `undefined`, with no reservation, once `shouldYield` is true. */
  async reserve(
    request: ReservationRequest,
    signal: AbortSignal,
    shouldYield: () => boolean,
  ): Promise<SettleReservation | undefined> {
    for (;;) {
      await this.checkAffordable(request.cost);
      signal.throwIfAborted();
      if (shouldYield()) return undefined;
      const settle = this.hasBudget(request.cost) ? await this.#tryReserve(request) : undefined;
      if (settle) return settle;
      await this.#waitForSettlement();
    }
  }

  /** Resolves to `undefined` if another window reserved the remaining budget first. */
  async #tryReserve(request: ReservationRequest): Promise<SettleReservation | undefined> {
    const day = getBudgetDay();
    const file = this.#getFile(day.date);
    const id = randomUUID();
    // The file's order decides between its own lines, some of which can be from a day that ended in another time zone.
    const budget = this.#getBudget() + file.totals.getExpiredCost(day);
    const { server, model, attempt, cost } = request;
    await file.appendAndRead({
      version: 1,
      type: 'reserve',
      id,
      server,
      model,
      attempt,
      cost,
      budget,
      pid: process.pid,
      at: day.now,
      dayEnd: day.end,
    });
    if (!file.totals.isOpen(id)) return undefined;
    const settle: SettleReservation = (usage) => this.#settle(file, id, usage);
    // Lines in different files have no order. Each writer reads the other files after writing, so at least one sees both.
    let isValid = false;
    try {
      await this.#readNewEntries();
      isValid = this.#getTotals().fitsBudget(0, this.#getBudget()) || !this.#hasSpendingOutside(file);
    } finally {
      if (!isValid) settle(NO_USAGE);
    }
    return isValid ? settle : undefined;
  }

  #settle(file: LedgerFile, id: string, { inputTokens, outputTokens, cost, isEstimate }: AttemptUsage): void {
    try {
      file.append({ version: 1, type: 'settle', id, inputTokens, outputTokens, cost, isEstimate });
    } catch {
      // A write error must not discard a billed response. The reserved amount stays counted, as after a crash.
      file.totals.abandon(id);
    }
    this.#settlements.emit();
  }

  #waitForSettlement(): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        subscription.dispose();
        resolve();
      };
      const timer = setTimeout(wake, POLL_INTERVAL_MS);
      const subscription = this.#settlements.listen(wake);
    });
  }

  async #readNewEntries(): Promise<void> {
    const dates = getNearbyDates(getBudgetDay().date);
    for (const date of this.#files.keys()) if (!dates.includes(date)) this.#files.delete(date);
    for (const file of dates.map((date) => this.#getFile(date))) if (file.hasChanged()) await file.readNewEntries();
  }

  #getFile(date: string): LedgerFile {
    const file = this.#files.get(date) ?? new LedgerFile(path.join(this.#directory, `${date}.jsonl`), date);
    this.#files.set(date, file);
    return file;
  }

  #hasSpendingOutside(file: LedgerFile): boolean {
    const day = getBudgetDay();
    return [...this.#files.values()].some((other) => other !== file && other.totals.getCurrentGroups(day).length > 0);
  }

  #getTotals(): DailyTotals {
    const day = getBudgetDay();
    return new DailyTotals([...this.#files.values()].flatMap(({ totals: tally }) => tally.getCurrentGroups(day)));
  }
}
