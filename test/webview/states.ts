import type { Report } from '../../src/report/schema.ts';
import type { ReportPage, RequestPage, RequestView, ResultPage } from '../../src/webview/messages.ts';
import { createDeepReport, createReport, createSection } from '../report/samples.ts';

const SQUARE = btoa(
  '<svg xmlns="http://www.w3.org/2000/svg" width="96" height="64"><path d="M0 0h96v64H0z" fill="teal"/></svg>',
);
const image = { type: 'image', mimeType: 'image/svg+xml', data: SQUARE } as const;
const consent = [
  { id: 'allow', label: 'Allow', isPrimary: true },
  { id: 'more', label: 'Allow More…' },
  { id: 'deny', label: 'Deny' },
];

export function createReportPage(changes: Partial<ReportPage> = {}): ReportPage {
  return {
    page: 'report',
    title: 'Tides',
    restore: { id: 'tides' },
    report: createReport(),
    banners: [],
    toolbar: [
      { id: 'copy', label: 'Copy as Markdown', icon: 'copy' },
      { id: 'again', label: 'Research Again', icon: 'refresh' },
    ],
    canFollowUp: true,
    ...changes,
  };
}

export function createDraftPage(draft: Report, changes: Partial<ReportPage> = {}): ReportPage {
  const steps = [
    { label: 'Searching', state: 'done' },
    { label: 'Reading', detail: 'Tide, Fundy (bay)', state: 'done' },
    { label: 'Writing', state: 'active' },
    { label: 'Checking citations', state: 'todo' },
  ] as const;
  return createReportPage({
    report: undefined,
    running: { steps, draft },
    toolbar: [],
    canFollowUp: false,
    ...changes,
  });
}

export function createRequestView(text: string, changes: Partial<RequestView> = {}): RequestView {
  return {
    id: 'r1',
    facts: [
      { label: 'Server', value: 'weather' },
      { label: 'Most it can cost', value: '$0.021' },
    ],
    adaptations: [],
    model: 'small',
    maxTokens: 1000,
    prompt: {
      system: [{ type: 'text', text: 'Be brief.\r\n', key: 'system' }],
      turns: [{ role: 'user', blocks: [{ type: 'text', text, key: 'question' }] }],
      tools: [],
      stopSequences: [],
    },
    ...changes,
  };
}

export function createRequestPage(requests: RequestView[], changes: Partial<RequestPage> = {}): RequestPage {
  return {
    page: 'request',
    title: 'Review request from weather',
    subtitle: 'Nothing is sent until you allow it.',
    editing: 'prompt',
    requests,
    models: [
      { id: 'small', name: 'Small model', inputPrice: 1, outputPrice: 5, isPriceAssumed: false },
      { id: 'large', name: 'Large model', inputPrice: 10, outputPrice: 50, isPriceAssumed: true },
    ],
    banners: [],
    actions: consent,
    ...changes,
  };
}

export const toolLoop = createRequestView('', {
  adaptations: ['The temperature was left out.'],
  rawParamsJson: '{\n  "temperature": 0.2\n}',
  prompt: {
    system: [
      { type: 'text', text: 'You are a fore\u200Bcaster.\u202E', key: 'system' },
      { type: 'text', text: 'You must call a tool.' },
    ],
    turns: [
      { role: 'user', blocks: [{ type: 'text', text: 'Will it rain here\u00A0?', key: 'question' }, image] },
      { role: 'assistant', blocks: [{ type: 'toolUse', name: 'forecast', inputJson: '{ "city": "Brest" }' }] },
      {
        role: 'user',
        blocks: [{ type: 'toolResult', isError: false, blocks: [{ type: 'text', text: 'Drizzle', key: 'result' }] }],
      },
    ],
    tools: [{ name: 'forecast', description: 'Gives the\u2060 weather.', schemaJson: '{ "type": "object" }' }],
    toolChoice: 'required',
    stopSequences: ['\nEND'],
  },
});

export function createResultPage(changes: Partial<ResultPage> = {}): ResultPage {
  return {
    page: 'result',
    title: 'forecast',
    subtitle: 'weather',
    banners: [],
    blocks: [
      { type: 'text', text: '# Brest\nDrizzle until **noon** [1].\nThen clear.' },
      image,
      { type: 'resource', uri: 'file:///rain.csv', description: 'Hourly rain', text: 'hour,mm\n9,0.4' },
      { type: 'json', label: 'Structured result', json: '{\n  "rain": true,\n  "mm": 0.4\n}' },
    ],
    requests: [{ summary: 'Answered · $0.002', preview: 'Will it rain?', open: { id: 'r1', label: 'Show Request' } }],
    toolbar: [{ id: 'again', label: 'Run Again', icon: 'refresh' }],
    ...changes,
  };
}

const unwritten = createSection('', {}, { role: 'body', heading: 'Causes' });
const arabic = 'NASA تقول إن المد والجزر ظاهرة يرتفع فيها ماء البحر وينخفض [1][2].\n\n- يجذب القمر الماء [1].';

/** One state for each look that a page can have. */
export const GALLERY = {
  report: createReportPage({ report: createDeepReport() }),
  draft: createDraftPage(createReport({ sections: [createSection('Tides rise and fall [1]. Most'), unwritten] }), {
    banners: [{ tone: 'question', message: 'Research asks for at most $0.02.', quote: 'You are…', actions: consent }],
  }),
  excerpts: createReportPage({
    title: 'المد والجزر',
    report: createReport({
      kind: 'excerpts',
      language: 'ar',
      usage: undefined,
      model: undefined,
      sections: [createSection(arabic)],
    }),
    banners: [
      { tone: 'error', message: 'The key was refused.', actions: [{ id: 'key', label: 'Set Key', isPrimary: true }] },
    ],
  }),
  summary: { page: 'summary', report: createDeepReport() },
  noSummary: { page: 'summary' },
  review: createRequestPage([toolLoop, createRequestView('And tomorrow?', { id: 'r2' })]),
  logged: createRequestPage([{ ...toolLoop, answer: [{ type: 'text', text: 'Yes.' }] }], {
    editing: undefined,
    actions: [],
  }),
  result: createResultPage(),
} as const;
