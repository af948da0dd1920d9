import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { mergeFollowUp } from '../../../src/report/merge.ts';
import { reportSchema } from '../../../src/report/schema.ts';
import { checkReport } from '../../../src/research-server/citations/checkReport.ts';
import { createReport } from '../reports.ts';
import { projectRoot } from '../../support/tools.ts';

function checkText(markdown: string, passages: string[], { language = 'en', topic = 'Topic' } = {}) {
  const [section] = reportSchema.parse(checkReport({ ...createReport(markdown, passages, language), topic })).sections;
  return { ...section, reasons: section.flags.map(({ reason }) => reason) };
}

test.each([
  ['negation', 'en', 'Sampling is not deprecated', 'Roots and sampling are deprecated.'],
  ['negation', 'en', 'Liquid water can exist on the surface', 'Liquid water cannot exist on the surface.'],
  ['negation', 'en', 'The build doesn’t need a compiler', 'The build needs a compiler.'],
  ['negation', 'en', 'Dog owners get less exercise than others', 'Dog owners get more exercise than others.'],
  ['negation', 'en', 'The orbit of Phobos is stable', 'The orbit of Phobos is unstable.'],
  ['negation', 'fr', 'L’okapi n’est pas un animal solitaire', 'L’okapi est un animal solitaire.'],
  ['negation', 'zh', '猫能合成牛磺酸', '貓本身不能合成牛磺酸。'],
  ['negation', 'ja', '火星には衛星が存在しない', '火星には2つの衛星が存在する。'],
  ['negation', 'ar', 'لا يوجد بالمريخ عواصف ترابية', 'يوجد بالمريخ عواصف ترابية.'],
  ['unit', 'en', 'Phobos is 22 miles wide', 'Phobos is 22 km (14 mi) wide.'],
  ['unit', 'en', 'The crew began a 21-week quarantine', 'The crew began 21 days of quarantine.'],
  ['unit', 'en', 'It cost €5 million', 'It cost $5 million.'],
  ['unit', 'fr', 'Sa langue mesure 30 m', 'Sa langue mesure entre 30 et 50 cm.'],
  ['unit', 'zh', '湖的直径约为20米', '湖的直徑約為20公里。'],
  ['unit', 'ja', '公転周期は30日である', '公転周期は30時間である。'],
  ['unit', 'ar', 'قطره حوالي 22 ميل', 'قطره حوالي 22 كم.'],
  ['sign', 'en', 'The poles reach 143 °C', 'The poles reach −143 °C.'],
  ['sign', 'en', 'The equator reaches -35 °C', 'The equator reaches 35 °C.'],
  ['unsupported', 'en', 'Cats are cheaper and suit small apartments', 'Cats hunt mice at night.'],
  ['unsupported', 'fr', 'La couleur vient des algues fossiles', 'La couleur est due à l’oxyde de fer.'],
  ['unsupported', 'zh', '猫喜欢游泳和吃水果', '貓的夜視能力是人類的六倍。'],
  ['unsupported', 'ja', '火星の地下には巨大な都市が広がる', '火星は大気の薄い惑星である。'],
  ['unsupported', 'ar', 'تنمو الغابات الكثيفة على المريخ', 'يوجد بالمريخ عواصف ترابية.'],
])('flags %s (%s): "%s"', (reason, language, sentence, passage) => {
  expect(checkText(`${sentence} [1].`, [passage], { language }).reasons).toEqual([reason]);
});

test.each([
  ['en', 'Python does not have do while loops', 'Python lacks do while loops.'],
  ['en', 'Cats hunt not only mice but birds', 'Cats hunt mice and birds.'],
  ['en', 'Deimos is smaller than Phobos', 'Phobos is larger than Deimos.'],
  ['en', 'Cats hunt mice', 'Cats hunt mice, but they do not eat grass.'],
  ['en', 'Phobos is 14 miles wide', 'Phobos is 22 km (14 mi) wide.'],
  ['en', 'It is 23 °C below zero', 'It is −23 °C.'],
  ['en', 'Cats weigh 4 to 5 kilograms', 'Cats weigh 4–5 kg.'],
  ['en', 'Marie Curie discovered radium', 'Radium was discovered by Curie.'],
  ['en', '**Daily Grooming Habits:** Cats are tidy', 'Cats are tidy.'],
  ['zh', '猫的视网膜背面有一层薄膜', '貓的視網膜背面有一層藍綠色的薄膜。'],
  ['ar', 'وتغطي العاصفة الكوكب', 'عاصفة عملاقة تغطي الكوكب بأكمله.'],
])('accepts (%s) "%s"', (language, sentence, passage) => {
  const { flags, unchecked } = checkText(`${sentence} [1].`, [passage], { language });
  expect({ flags, unchecked }).toEqual({ flags: [], unchecked: undefined });
});

test('a marker for the wrong passage names the passage that matches', () => {
  const passages = ['Phobos is 22 km wide.', 'Mars is red.', 'Deimos takes 30 hours to orbit Mars.'];
  expect(checkText('Deimos takes 30 hours to orbit Mars [1].', passages).flags).toMatchObject([
    { reason: 'wrongPassage', passage: 3 },
  ]);
  expect(checkText('Deimos takes 31 hours to orbit Mars [1].', passages).reasons).toEqual(['number']);
});

test.each([
  ['en', '**Care.** Cats are tidy [1]. The passages do not say how long cats live.'],
  ['en', '*Daily care*\n\nTwo habits stand out.\n\n- Cats are tidy [1].'],
  ['en', 'Cats are tidy [1]. Their lifespan is not stated.'],
  ['en', 'The passages do not mention Garfield, only that cats are tidy [1].'],
  ['en', 'Like Garfield, cats are tidy [1].'],
  ['en', 'I could not find anything on Garfield.'],
  ['fr', 'Les extraits ne précisent pas leur longévité.'],
  ['zh', '所给资料没有说明猫的寿命。'],
  ['ja', '寿命については資料に記載がありません。'],
  ['ar', 'لا تذكر المقاطع عمر القطط.'],
  ['pl', 'Podane fragmenty nie mówią, jak długo żyją koty.'],
  ['ko', '제공된 자료에는 고양이의 수명이 나와 있지 않습니다.'],
])('labels, abstentions and names from the question have no flag (%s): %j', (language, markdown) => {
  expect(checkText(markdown, ['Cats are tidy.'], { language, topic: 'Is Garfield tidy?' }).flags).toEqual([]);
});

test.each([
  ['en', 'Cats do not like water.'],
  ['en', 'The passages show that cats cause asthma.'],
  ['en', 'The passages do not say so, but cats live 15 years.'],
  ['en', '**Cats live 15 years.** Cats are tidy [1].'],
  ['en', 'Cats came from Egypt. Cats are tidy [1].'],
  ['pl', 'Koty żyją 15 lat.'],
])('an uncited fact is flagged (%s): %j', (language, markdown) => {
  expect(checkText(markdown, ['Cats are tidy.'], { language }).reasons).toEqual(['uncited']);
});

test('a claim about documents is not mistaken for commentary', () => {
  expect(checkText('The documents are not encrypted [1].', ['The documents are encrypted.']).reasons).toEqual([
    'negation',
  ]);
});

const ENGLISH_PASSAGE = 'Mars has 2 moons, which were discovered by an astronomer in the summer.';

test.each([
  ['fr', 'Mars possède # lunes, découvertes pendant un été', ENGLISH_PASSAGE],
  ['pl', 'Mars ma # księżyce odkryte latem', ENGLISH_PASSAGE],
  ['zh', '火星有#颗卫星', ENGLISH_PASSAGE],
  ['ja', '火星には#つの衛星がある', ENGLISH_PASSAGE],
  ['ar', 'للمريخ # من الأقمار', ENGLISH_PASSAGE],
  ['en', 'The planet has # natural satellites', 'Mars possède 2 lunes, qui ont été découvertes par un astronome.'],
  ['en', 'The planet has # natural satellites', '火星には2つの衛星が存在する。'],
  ['en', 'La planète possède # lunes qui sont petites et sombres', ENGLISH_PASSAGE],
])('across undeclared languages, only values are checked (%s): "%s"', (language, template, passage) => {
  const checkCount = (count: string) => checkText(`${template.replace('#', count)} [1].`, [passage], { language });
  expect(checkCount('2')).toMatchObject({ flags: [], unchecked: [{ start: 0, reason: 'language' }] });
  expect(checkCount('5').reasons).toEqual(['number']);
});

test('a loose paraphrase is unchecked in a report that rewords throughout, and flagged in one that copies', () => {
  const passages = [
    'The cat is a solitary hunter and a crepuscular predator, valued for companionship and killing vermin.',
  ];
  const paraphrase = 'Cats hunt alone at twilight [1]. Their ancestors colonized Antarctica [1].';
  const copied = 'The cat is a solitary hunter [1]. '.repeat(5);
  const reworded = 'The cat is a solitary predator, prized for companionship [1]. '.repeat(5);
  expect(checkText(copied + paraphrase, passages).flags).toHaveLength(2);
  expect(checkText(reworded + paraphrase, passages)).toMatchObject({
    flags: [{ missing: expect.arrayContaining([expect.stringContaining('Antarctica')]) }],
    unchecked: [{ start: reworded.length, reason: 'paraphrase' }],
  });
});

test('merging a follow-up renumbers the matching passage and shifts unchecked ranges', () => {
  const answered = createReport('Mars is red [1].', ['Mars is red.', 'Deimos takes 30 hours to orbit.']);
  const markdown = 'Deimos takes 30 hours to orbit [1]. Its mass [2] is not in the passages.';
  answered.sections.push({ role: 'followUp', heading: 'Deimos?', markdown, flags: [] });
  const current = createReport('Mars is red [1].', ['Mars is red.', ...Array.from('abcdefghi')]);
  const [, section] = mergeFollowUp(current, checkReport(answered)).sections;
  expect(section.flags).toMatchObject([{ reason: 'wrongPassage', passage: 11 }]);
  expect(section.unchecked?.map(({ start, end }) => section.markdown.slice(start, end))).toEqual([
    'Its mass [11] is not in the passages.',
  ]);
});

const casesFile = path.join(projectRoot, '../shared/cases/unsupported-sentences.json');

// The labelled sentences are not part of the repository.
test.skipIf(!existsSync(casesFile))('every changed number and at least half of the other errors are flagged', () => {
  const results = JSON.parse(readFileSync(casesFile, 'utf8')).map(({ kind, sentence, passages }) => {
    const report = createReport(sentence, [], /^(?:L[aes']|Sa |Protégé)/.test(sentence) ? 'fr' : 'en');
    report.passages = passages.map((passage) => ({ ...passage, source: 0, section: [] }));
    return { isNumber: kind.includes('number'), isFlagged: checkReport(report).sections[0].flags.length > 0 };
  });
  const others = results.filter(({ isNumber }) => !isNumber);
  expect(results.filter(({ isNumber, isFlagged }) => isNumber && !isFlagged)).toEqual([]);
  expect(others.filter(({ isFlagged }) => isFlagged).length).toBeGreaterThanOrEqual(others.length / 2);
});
