import { normalizeForSearch } from '../text/normalize.ts';

// In each list, a word's index gives its value: 0 to 19, then the tens. `|` separates the forms of a word.
const NUMBER_WORDS: Record<string, string> = {
  en: `zero one|first two|second three|third four|fourth five|fifth six|sixth seven|seventh eight|eighth nine|ninth
    ten|tenth eleven|eleventh twelve|twelfth thirteen|thirteenth fourteen|fourteenth fifteen|fifteenth
    sixteen|sixteenth seventeen|seventeenth eighteen|eighteenth nineteen|nineteenth twenty|twentieth|twenties
    thirty|thirtieth|thirties forty|forties fifty|fiftieth|fifties sixty|sixties seventy|seventies eighty|eighties
    ninety|nineties`,
  fr: `zéro un|une|premier|première|er deux|deuxième|second|seconde trois|troisième|tiers quatre|quatrième cinq|cinquième
    six|sixième sept|septième huit|huitième neuf|neuvième dix|dixième onze|onzième douze|douzième treize|treizième
    quatorze|quatorzième quinze|quinzième seize|seizième - - - vingt|vingts|vingtième trente quarante cinquante soixante
    septante huitante nonante`,
  de: `null eins|ein|eine|erste|ersten zwei|zweite|zweiten|zweiter drei|dritte|dritten|dritter|drittel
    vier|vierte|vierten|vierter|viertel fünf|fünfte|fünften sechs|sechste|sechsten sieben|siebte|siebten acht|achte
    neun|neunte|neunten zehn|zehnte|zehnten elf zwölf dreizehn vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn
    zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig`,
  es: `cero uno|un|una|primero|primer|primera dos|segundo|segunda tres|tercero|tercer|tercera cuatro|cuarto|cuarta
    cinco|quinto|quinta seis|sexto siete|séptimo ocho|octavo nueve|noveno diez|décimo once doce trece catorce quince
    dieciséis diecisiete dieciocho diecinueve veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa`,
  it: '- uno due tre quattro cinque sei sette otto nove dieci undici dodici',
  pt: '- um|uma dois|duas três quatro cinco seis sete oito nove dez onze doze',
  ru: `ноль один|одна два|две|двух три|трёх четыре|четырёх пять|пяти шесть|шести семь|семи восемь|восьми девять|девяти
    десять|десяти`,
  ar: `صفر واحد|واحدة اثنان|اثنين|اثنتين ثلاث|ثلاثة أربع|أربعة خمس|خمسة ست|ستة سبع|سبعة ثماني|ثمانية تسع|تسعة عشر|عشرة`,
  zh: '零|〇 一 二|两|兩 三 四 五 六 七 八 九',
};

const SCALES: Record<string, Record<string, number>> = {
  en: { dozen: 12, hundred: 1e2, thousand: 1e3, million: 1e6, 'billion|bn': 1e9, trillion: 1e12 },
  fr: { 'cent|cents': 1e2, mille: 1e3, 'million|millions': 1e6, 'milliard|milliards': 1e9, 'billion|billions': 1e12 },
  de: { hundert: 1e2, tausend: 1e3, 'million|millionen|mio': 1e6, 'milliarde|milliarden|mrd': 1e9, billionen: 1e12 },
  es: { 'cien|ciento': 1e2, mil: 1e3, 'millón|millones': 1e6, 'billón|billones': 1e12 },
  it: { 'mille|mila': 1e3, 'milione|milioni': 1e6, 'miliardo|miliardi': 1e9 },
  pt: { mil: 1e3, 'milhão|milhões': 1e6, 'bilhão|bilhões': 1e9 },
  ru: { 'тыс|тысяч|тысячи': 1e3, 'млн|миллион|миллиона|миллионов': 1e6, 'млрд|миллиард|миллиарда|миллиардов': 1e9 },
  ar: { 'مئة|مائة': 1e2, 'ألف|آلاف': 1e3, 'مليون|ملايين': 1e6, 'مليار|مليارات': 1e9 },
  zh: { 十: 10, 百: 1e2, 千: 1e3, '万|萬': 1e4, '亿|億': 1e8 },
};

export interface NumberWord {
  readonly value: number;
  /** It multiplies what stands before it. */
  readonly isScale: boolean;
}

function buildVocabulary(language: string): Map<string, NumberWord> {
  const counting = (NUMBER_WORDS[language]?.split(/\s+/) ?? []).map((forms, position) => ({
    forms,
    value: position < 20 ? position : (position - 18) * 10,
    isScale: false,
  }));
  const scales = Object.entries(SCALES[language] ?? {}).map(([forms, value]) => ({ forms, value, isScale: true }));
  return new Map(
    [...counting, ...scales].flatMap(({ forms, ...word }) =>
      forms.split('|').map((form) => [normalizeForSearch(form), word] as const),
    ),
  );
}

const VOCABULARIES = new Map(Object.keys(NUMBER_WORDS).map((language) => [language, buildVocabulary(language)]));

export function parseNumberWord(word: string, locale: string): NumberWord | undefined {
  return VOCABULARIES.get(locale === 'ja' ? 'zh' : locale)?.get(normalizeForSearch(word));
}

/** Words that imply a number in a passage, and are not checked in a sentence. */
export const IMPLIED_NUMBERS: [RegExp, number][] = [
  [/\b(?:both|twice|pair|couple|double[ds]?|half|beiden?|zweimal)\b/i, 2],
  [/\b(?:half|moitié|hälfte|mitad)/i, 50],
  [/\bquarters?\b/i, 4],
  [/\bquarter\b/i, 25],
  [/\bdecade\b/i, 10],
  [/\bcentury\b/i, 100],
];

/** Matches text that marks the next number as rounded. */
export const APPROXIMATION_PREFIX =
  /(?:~|≈|about|around|roughly|approximately|nearly|almost|some|over|under|than|close to|environ|près de|presque|plus de|moins de|quelque|etwa|rund|fast|knapp|über|mehr als|ca\.|unos|casi|más de|cerca de|circa|около|почти|более|约|約|近|超过|حوالي|نحو)\s?\p{Sc}?$/iu;
