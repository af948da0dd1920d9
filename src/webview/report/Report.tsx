import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { ReportPage } from '../messages.ts';
import { Banners } from '../components/Banners.tsx';
import { Header } from '../components/Header.tsx';
import { CitationCheck, Searches, Sources } from './Appendix.tsx';
import { Body } from './Body.tsx';
import { getReportFacts } from './facts.ts';
import { FollowUp, useFollowUp } from './FollowUp.tsx';
import { Outline, buildOutline } from './Outline.tsx';
import { Announcer, Progress } from './Progress.tsx';
import { useSections } from './sections.ts';

export function Report({ state }: { state: ReportPage }): JSX.Element {
  const { running, banners } = state;
  const isDraft = running?.draft !== undefined;
  const report = running?.draft ?? state.report;
  const finished = isDraft ? undefined : state.report;
  const sections = useSections(report, isDraft);
  const written = isDraft ? sections : sections.filter(({ section }) => section.markdown.trim() !== '');
  const outline = buildOutline(written, Boolean(finished?.sources.length));
  const followUp = useFollowUp(state);

  // The follow-up input is in the footer, so a follow-up's progress and banners are rendered there.
  const { askedAt, asked } = followUp.question;
  const isFollowingUp = askedAt !== undefined || (asked !== undefined && state.canFollowUp && banners.length > 0);
  const footer = useRef<HTMLDivElement | null>(null);
  useLayoutEffect(() => {
    if (isFollowingUp) footer.current?.scrollIntoView({ block: 'nearest' });
  }, [isFollowingUp, banners.length, running === undefined]);

  const activity = (
    <>
      {running && <Progress steps={running.steps} />}
      <Banners banners={banners} />
    </>
  );
  const appendix = useMemo(
    () =>
      finished && (
        <>
          <CitationCheck report={finished} />
          <Sources report={finished} />
          <Searches report={finished} />
        </>
      ),
    [finished],
  );

  return (
    <main class={outline.length > 0 ? 'page with-outline' : 'page'}>
      <Header
        title={state.title}
        facts={getReportFacts(report, running?.usage ?? state.report?.usage)}
        toolbar={state.toolbar}
      />
      <Announcer state={state} />
      {!isFollowingUp && activity}
      {outline.length > 0 && <Outline entries={outline} />}
      {report && <Body report={report} sections={written} isDraft={isDraft} />}
      <div ref={footer} class="foot">
        {isFollowingUp && activity}
        {(state.canFollowUp || isFollowingUp) && <FollowUp state={state} {...followUp} />}
      </div>
      {appendix}
    </main>
  );
}
