import type { SavedReport } from '../../report/schema.ts';
import type { ResearchRequest } from '../../research/request.ts';
import type { ResearchResult } from '../../research/researcher.ts';
import type { RunProgress } from '../../research/runProgress.ts';
import type { BannerMessage } from './banners.ts';

/** Equals no file's revision, so the next poll reads the file. */
export const UNKNOWN_REVISION = -1;

/** What a report panel displays. `banner` is the result of the last run; `storageBanner` is a read or write error. */
export type PanelContent =
  | { readonly kind: 'empty' }
  | { readonly kind: 'loading'; readonly id: string }
  | { readonly kind: 'noReport'; readonly request: ResearchRequest; readonly banner?: BannerMessage }
  | {
      readonly kind: 'saved';
      readonly report: SavedReport;
      readonly revision: number | undefined;
      readonly banner?: BannerMessage;
    }
  | {
      readonly kind: 'unsaved';
      readonly report: SavedReport;
      readonly storageBanner: BannerMessage;
      readonly banner?: BannerMessage;
    }
  | {
      readonly kind: 'unreadable';
      readonly id: string;
      readonly revision: number | undefined;
      readonly storageBanner: BannerMessage;
      readonly banner?: BannerMessage;
    };

/** A first run over `noReport`, or a follow-up over its report. */
export interface ActiveRun {
  readonly kind: 'running';
  readonly content: PanelContent;
  readonly progress: RunProgress;
  readonly controller: AbortController;
  readonly result: Promise<ResearchResult>;
}

export type ReportPanelState = PanelContent | ActiveRun;

export function getPanelReport(content: PanelContent): SavedReport | undefined {
  return 'report' in content ? content.report : undefined;
}

export function getPanelReportId(content: PanelContent): string | undefined {
  return 'id' in content ? content.id : getPanelReport(content)?.id;
}

export function getRunBanner(content: PanelContent): BannerMessage | undefined {
  return 'banner' in content ? content.banner : undefined;
}

export function getStorageBanner(content: PanelContent): BannerMessage | undefined {
  return 'storageBanner' in content ? content.storageBanner : undefined;
}
