import { normalizeForSearch } from './normalize.ts';

// Question words and frequent function words. A language without a list still works, since BM25
// discounts frequent terms; only its search queries are less precise.
const LISTS: Record<string, string> = {
  en: `a an the of in on at to for from by with as and or but not is are was were be been being do does did has have had
    it its this that these those there their they he she his her him i me my we you your what which who whom whose when
    where why how many much can could would should will about into than then also some any s tell explain please vs versus`,
  fr: `le la les l un une des du de d à au aux en dans sur par pour avec et ou ne n pas est sont était étaient été être a
    ont avait il elle ils elles on se s sa son ses leur leurs ce c cet cette ces t y que qu qui quoi quel quelle quels
    quelles quand où comment pourquoi combien lequel laquelle lesquels lesquelles fut sera avaient fait peut
    peuvent entre lors chez sous vers dont appelle`,
  de: `der die das den dem des ein eine einer eines einem einen und oder in im an am auf aus bei mit nach von vom zu zum
    zur für ist sind war waren wird werden wurde wurden hat haben hatte es er sie sich als was wer wen wem wessen wann wo
    wie warum welche welcher welches welchem welchen viele viel`,
  es: `el la los las un una de del a al en por para con y o es son era fue fueron se su sus que cuál cuáles quién quiénes
    cuándo dónde cómo cuánto cuánta cuántos cuántas`,
  it: `il lo la i gli le l un una di del della dei a al in nel nella da su sul sulla tra per con e o è sono era si che chi cosa quale quali
    quando dove come perché quanto quanti quante`,
  pt: `o a os as um uma de do da dos das em no na por para com e ou é são era foi se que qual quais quem quando onde como
    quanto quantos quantas`,
  nl: 'de het een van in op aan met voor en of is zijn was waren werd wat wie welke wanneer waar hoe waarom hoeveel',
  ru: `в во на с со к по из от до за для о об и или не это был была было были что кто когда где как почему сколько какой
    какая какое какие каком какого такое`,
  ar: `في من على إلى عن مع أن إن أو و التي الذي الذين هو هي هذا هذه ذلك كان كانت تم ما ماذا متى أين كيف لماذا كم هل أي
    ماهو ماهي`,
  he: 'של את על עם אל הוא היא היה זה מה מי מתי איפה איך למה כמה איזה איזו מהו מהי',
  hi: 'का की के को में से पर ने और है हैं था थी थे क्या कौन कब कहाँ कैसे क्यों किस कितने कितनी',
  tr: 've bir bu ile için ne nedir kim kimdir hangi kaç nerede nasıl neden mi',
  sr: 'je su u i na od za da se sa koji koja koje ko šta gde kada kad kako zašto koliko је су у и на од за да се са који која које ко шта где када како зашто колико',
  pl: 'i w z na do się jest są był była czy co kto gdzie kiedy jak dlaczego ile który która jaki jaka',
  sv: 'och i på av är var ett att som för med vad vem när hur varför vilken vilket vilka',
  zh: '的 了 是 在 和 与 有 被 为 吗 什么 什麼 谁 誰 哪 哪个 哪些 哪里 哪一 多少 几 何时 如何 怎么 为什么 时候',
  ja: 'の は が を に で と も か です ます とは 何 誰 いつ どこ なぜ どの',
  th: 'ที่ ของ ใน และ เป็น คือ มี ได้ อะไร ใคร ใด ไหน เมื่อไร อย่างไร ทำไม กี่',
};

const STOP_WORDS = new Map(
  Object.entries(LISTS).map(([language, list]) => [language, new Set(normalizeForSearch(list).split(' '))]),
);

export function isStopWord(word: string, language: string): boolean {
  return STOP_WORDS.get(language === 'simple' ? 'en' : language)?.has(normalizeForSearch(word)) ?? false;
}

export function getStopWordLanguages(word: string): string[] {
  const normalized = normalizeForSearch(word);
  return [...STOP_WORDS].filter(([, words]) => words.has(normalized)).map(([language]) => language);
}
