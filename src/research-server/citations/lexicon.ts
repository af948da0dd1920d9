import { normalizeWord } from '../../report/terms.ts';

type WordLists = Record<string, string>;

/** Builds a lookup from whitespace-separated word lists by locale. */
export function createLexicon(lists: WordLists): (word: string, locale: string) => boolean {
  const sets = new Map(
    Object.entries(lists).map(([locale, list]) => [locale, new Set(list.split(/\s+/).map(normalizeWord))]),
  );
  return (word, locale) => sets.get(locale)?.has(word) ?? false;
}

/** Connectives, quantifiers and light verbs, which a faithful paraphrase adds freely. Supplements the stop words. */
export const isGeneralWord = createLexicon({
  en: `above according across actually additionally after again against almost along already although always among another
    anyone anything around back became because become becomes before behind below beside besides between beyond both
    called came case cases certain come comes coming considered currently describe described despite different done down
    due during each either else especially even eventually ever every example far finally first following found further
    furthermore gave general generally get gets getting give given gives go goes going gone got having help helps hence
    here herself himself however important include included includes including indeed indicate indicates instance
    instead involve involves itself just keep keeps kind known largely last later lead leads least led let like likely
    made main mainly make makes making may mean means meanwhile might more moreover most mostly must named near nearly
    need needed needs next now off often once one ones only onto other others our out over overall own part particular
    particularly people per perhaps possible probably provide provided provides put quite rather really refer referred
    refers result results roughly said same say says several shall show shown shows similarly simply since so someone nothing
    something sometimes specifically still such suggest suggests take taken takes them themselves therefore thing things
    though through throughout thus together too took toward towards typically ultimately under unlike until up upon us use
    used uses using usually various very via way ways well went whereas whether while within yes yet`,
  fr: `afin attestent indiquent montrent suggèrent ainsi alors après assez aucun aussi autre autres avant avoir beaucoup bien car cela celle celles celui cependant
    certain certaines certains ceux chaque comme contre depuis dès déjà donc effet également encore enfin ensuite environ
    eux faire fallu faut fois font grâce jusqu lorsqu lorsque lui mais malgré même moins non notamment oui parce parfois
    parmi pendant permet peu plus plusieurs pourrait pourtant près puis revanche selon serait seulement si soit souvent
    surtout tandis tous tout toute toutefois toutes très`,
  de: `aber alle allem allerdings auch außerdem bereits bis dabei damit dann dass denn diese diesem diesen dieser dieses doch
    durch etwa gibt ihr ihre ihren jedoch kann können man mehr noch nur schon sehr sein seine seinen seit so sowie über um
    unter vor während weil wenn zudem zwischen`,
  es: 'además aunque cada desde después durante entre esta estas este estos está están ha han hasta hay lo más muy pero puede pueden sin sobre también tiene todo todos unas unos ya',
  ar: `أكثر أيضا إذ إذا إلا أما أنه أنها بعد بعض بين بينما بسبب به بها تلك ثم جدا حتى حوالي حيث خلال ذات ضمن عند عندما غير
    فقط فيه فيها قبل قد كل كما لكن لكنها له لها لذلك مثل مما منذ منها نحو هناك وقد وفي وهو وهي يكون يمكن`,
  zh: `这 那 它 他 她 们 其 此 之 也 都 还 又 就 而 但 并 且 或 及 以 于 从 对 把 将 由 因 所 则 即 却 虽 然 如 等 会 能 可 要 很 较 更
    最 只 仅 个 些 种 一 中 上 下 里 时 后 来 到 得 地 着 过 已 使 让 该 约`,
});

/** Words that negate the terms next to them. */
export const isNegator = createLexicon({
  en: `not no never neither nor none cannot can't don't doesn't didn't isn't aren't wasn't weren't won't hasn't haven't
    hadn't couldn't wouldn't shouldn't mustn't`,
  fr: 'pas jamais aucun aucune ni nullement',
  de: 'nicht nie niemals kein keine keinen keinem keiner weder',
  es: 'no nunca jamás ningún ninguna ninguno ni tampoco',
  it: 'non mai nessun nessuna nessuno',
  pt: 'não nunca nenhum nenhuma nem',
  nl: 'niet nooit geen',
  ru: 'не нет никогда ни',
  ar: 'لا لم لن ليس ليست ولا ولم ولن وليس وليست فلا فلم',
  zh: '不 没 未 无 非',
});

/** Words that can express a negation without a negator, as in "lacks" for "does not have". */
export const isImplicitNegator = createLexicon({
  en: `without non nothing nobody lack lacks lacked lacking fail fails failed failure absent absence only except instead rather
    refuse refused refuses deny denied denies prevent prevents prevented preventing avoid avoids avoided avoiding stop
    stopped ceased banned forbidden prohibited rejected hardly barely rarely few little free zero false too lost
    impossible unable unlike until unless yet remain remains regardless optional omit omits exclude excludes excluded`,
  fr: 'ne n non sans rien seul seule seuls seulement sauf faute absence manque dépourvu dépourvue refuse interdit impossible échec peu empêche',
  de: 'ohne nichts nur kaum außer fehlt fehlen statt verboten',
  es: 'sin nada solo salvo carece falta prohibido',
  it: 'senza solo niente manca',
  pt: 'sem só apenas nada falta',
  nl: 'zonder niets alleen slechts',
  ru: 'без только лишь нельзя невозможно отсутствует',
  ar: 'غير دون بدون عدم بلا فقط إلا سوى يمنع يفتقر',
  zh: '不 没 未 无 非 缺 否 禁 仅 只 难 失 免',
  ja: '不 未 無 非 欠 否 禁 失 難',
});
