import '@vscode/codicons/dist/codicon.css';
import './styles/base.css';
import './styles/controls.css';
import './styles/prose.css';
import './styles/report.css';
import './styles/request.css';
import * as l10n from '@vscode/l10n';
import { type JSX, render } from 'preact';
import { setRestoreState, getPageValue, setPageValue, postToHost } from './host.ts';
import type { PageState, HostMessage } from './messages.ts';
import { Report } from './report/Report.tsx';
import { Summary } from './report/Summary.tsx';
import { RequestList } from './request/RequestList.tsx';
import { Result } from './Result.tsx';

function Page({ state }: { state: PageState }): JSX.Element {
  switch (state.page) {
    case 'report':
      return <Report state={state} />;
    case 'summary':
      return <Summary key={state.report?.id} report={state.report} />;
    case 'request':
      return <RequestList state={state} />;
    case 'result':
      return <Result state={state} />;
  }
}

const root = document.querySelector('#root') ?? document.body;
let pendingState: PageState | undefined;
let hasRendered = false;

function renderPendingState(): void {
  const state = pendingState;
  pendingState = undefined;
  if (!state) return;
  document.title = state.page === 'summary' ? l10n.t('Summary') : state.title;
  render(<Page state={state} />, root);
  if (hasRendered) return;
  hasRendered = true;
  scrollTo(0, getPageValue<number>('scroll') ?? 0);
  addEventListener('scrollend', () => setPageValue('scroll', scrollY));
}

addEventListener('message', ({ data: message }: MessageEvent<HostMessage>) => {
  if (message.type === 'locale') {
    document.documentElement.lang = message.language;
    l10n.config({ contents: message.bundle });
  } else if (message.type === 'state') {
    if (message.state.page === 'report') setRestoreState(message.state.restore);
    // Only the newest state is rendered, once per animation frame.
    if (!pendingState) requestAnimationFrame(renderPendingState);
    pendingState = message.state;
  }
});

postToHost({ type: 'ready' });
