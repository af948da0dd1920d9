import { normalizeForSearch } from '../../text/normalize.ts';

// A fast path, not a requirement: a request whose instruction is not listed still gets its entity's survey,
// after a few passages for the unknown words (see `selectEvidence`). A trailing `*` matches any suffix.
const INSTRUCTION_WORDS: Record<string, string> = {
  en: 'research summar* overview explain describe introduc* report brief* write give outline information know learn compare comparison difference*',
  fr: 'recherche* résum* synthè* aperçu expliqu* décri* présent* parle* rapport rédige* donne* fais moi informations compar* différence*',
  de: 'recherchier* zusammen* fasse überblick erklär* beschreib* erzähl* bericht* gib mir über bitte vergleich* unterschied*',
  es: 'investiga resum* explica* explíca* describe háblame cuéntame informe dame hazme resumen sobre',
  it: 'ricerca riassu* spiega* descrivi parlami dammi fammi panoramica',
  pt: 'pesquis* resum* explique descreva fale sobre',
  nl: 'onderzoek samen* vat vertel beschrijf overzicht over',
  pl: 'opowiedz opisz wyjaśnij streść podsumuj porównaj mi',
  sv: 'berätta sammanfatta* beskriv förklara jämför om',
  tr: 'özetle* anlat* açıkla* araştır karşılaştır hakkında',
  id: 'ceritakan jelaskan ringkas* bandingkan tentang',
  ru: 'исследуй* расскаж* опиши* объясни* обзор кратк*',
  uk: 'розкажи* поясни* підсумуй*',
  ar: 'لخص اشرح حدثني قارن',
  ko: '요약* 설명* 알려* 대해*',
  zh: '研究 总结 介绍 概述 简介 解释 请 一下 并',
  ja: '要約 まとめ* 説明 教え* 調べ* について し て ください',
};

const PATTERNS = Object.entries(INSTRUCTION_WORDS).map(([language, list]) => {
  const alternatives = list.split(' ').map((word) => normalizeForSearch(word) + (word.endsWith('*') ? '.*' : ''));
  return { language, pattern: new RegExp(`^(?:${alternatives.join('|')})$`) };
});

const INTERROGATIVE =
  /(?:^| )(?:what|which|who[m]?|whose|when|where|why|how|quel(?:le)?s?|qui|quand|comment|pourquoi|combien|welche[mnrs]?|wer|wann|wo|warum|wie|cuale?s?|quien|cuando|donde)(?: |$)/;
const POLITE_OPENING = /^(?:\S+ (?:you|tu|vous|du|sie|je) |puedes |podrias |puoi |potresti |pode )/;

/** The languages in which `word` tells the assistant what to do and does not name a topic. */
export function getInstructionLanguages(word: string): string[] {
  const normalized = normalizeForSearch(word);
  return PATTERNS.filter(({ pattern }) => pattern.test(normalized)).map(({ language }) => language);
}

export function isInstructionWord(word: string): boolean {
  return getInstructionLanguages(word).length > 0;
}

/** "Could you put together a primer on Python?" has a question mark, and asks no question. */
export function isQuestion(query: string): boolean {
  const normalized = normalizeForSearch(query);
  return INTERROGATIVE.test(normalized) || (/[?？؟]/.test(query) && !POLITE_OPENING.test(normalized));
}
