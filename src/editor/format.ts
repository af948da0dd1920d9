import * as vscode from 'vscode';
import { memoize } from '../common/scheduling.ts';
import { formatCost, getLocale } from '../report/format.ts';

export function formatDollars(amount: number): string {
  return formatCost(amount, vscode.env.language);
}

export function formatUsageCost({ cost, isEstimate }: { readonly cost: number; readonly isEstimate: boolean }): string {
  return isEstimate ? vscode.l10n.t('{0} (estimate)', formatDollars(cost)) : formatDollars(cost);
}

// Constructing an `Intl` formatter is much slower than using it, and lists format every row.
const getNumberFormat = memoize(
  () => new Intl.NumberFormat(getLocale(vscode.env.language), { maximumFractionDigits: 0 }),
);
const getDateFormat = memoize(() => new Intl.DateTimeFormat(getLocale(vscode.env.language), { dateStyle: 'medium' }));
const getTimeFormat = memoize(() => new Intl.DateTimeFormat(getLocale(vscode.env.language), { timeStyle: 'medium' }));

export function formatInteger(value: number): string {
  return getNumberFormat().format(value);
}

export function formatDay(isoDate: string): string {
  return getDateFormat().format(new Date(isoDate));
}

export function formatTime(epochMs: number): string {
  return getTimeFormat().format(epochMs);
}
