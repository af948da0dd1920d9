import { isTag, type ChildNode, type Element } from 'domhandler';
import { textContent } from 'domutils';
import type { Block } from '../../retrieval/document.ts';
import { normalizeForSearch } from '../../text/normalize.ts';

const createWordSet = (list: string): Set<string> => new Set(list.split(/\s+/));

const BOILERPLATE_TAGS = createWordSet(
  'head script style noscript template nav header footer form button input select svg audio video map rt rp h1',
);
const BOILERPLATE_CLASSES =
  createWordSet(`reference references reflist refbegin mw-ref mw-references-wrap mw-cite-backlink
  mw-editsection mw-jump-link mw-empty-elt mw-indicators toc catlinks printfooter noprint metadata navbox navbar
  vertical-navbox sidebar side-box sistersitebox sister-bar portal portalbox hatnote dablink rellink ambox mbox-small
  shortdescription navigation-not-searchable navigation-only authority-control magnify sortkey linenos error autonumber
  geo-nondefault geo-multi-punct mw-kartographer-container mw-tmh-player PopUpMediaTransform noexcerpt
  bandeau-container bandeau-portail homonymie hauptartikel sieheauch navigation-box navileiste`);
const BOILERPLATE_IDS = createWordSet('toc coordinates siteSub contentSub jump-to-nav normdaten');
const BOILERPLATE_ROLES = createWordSet('navigation note');

export function getClasses(element: Element): string[] {
  return element.attribs['class']?.split(' ') ?? [];
}

/** A wiki that does not know a language's prefix shows its links as a paragraph at the end. */
function isLanguageLinks({ name, children }: Element): boolean {
  const isLink = (child: ChildNode): boolean =>
    isTag(child) && child.name === 'a' && /^[a-z-]+:/.test(textContent(child));
  return name === 'p' && children.length > 1 && children.every(isLink);
}

/** Whether `element` is navigation, a footnote, an edit link, a notice, a style or hidden content. */
export function isBoilerplate(element: Element): boolean {
  const { id = '', role = '', style = '', typeof: type = '' } = element.attribs;
  return (
    BOILERPLATE_TAGS.has(element.name) ||
    BOILERPLATE_IDS.has(id) ||
    BOILERPLATE_ROLES.has(role) ||
    type.includes('mw:Extension/ref') ||
    isLanguageLinks(element) ||
    /display\s*:\s*none|visibility\s*:\s*hidden/i.test(style) ||
    element.attribs['hidden'] === '' ||
    getClasses(element).some((name) => BOILERPLATE_CLASSES.has(name))
  );
}

const APPENDIX_HEADINGS = new Set(
  `see also, references, notes, footnotes, citations, sources, bibliography, further reading, external links,
  works cited, notes and references, references and notes, explanatory notes, general references, general sources,
  voir aussi, références, notes et références, bibliographie, liens externes, lien externe, articles connexes, annexes,
  siehe auch, literatur, weblinks, einzelnachweise, anmerkungen, quellen, belege, fußnoten,
  véase también, referencias, notas, bibliografía, enlaces externos, ver também, ligações externas,
  note, voci correlate, altri progetti, collegamenti esterni, zie ook, externe links, bronnen, literatuur,
  zobacz też, przypisy, linki zewnętrzne, se även, källor, externa länkar, odkazy, reference, vezi și, legături externe,
  см. также, примечания, литература, ссылки, источники, див. також, примітки, посилання, джерела, література,
  δείτε επίσης, παραπομπές, βιβλιογραφία, εξωτερικοί σύνδεσμοι, ayrıca bakınız, kaynakça, dış bağlantılar,
  انظر أيضا, اقرأ أيضا, طالع أيضا, مراجع, المراجع, مصادر, المصادر, وصلات خارجية, روابط خارجية, ملاحظات, هوامش,
  جستارهای وابسته, منابع, پیوند به بیرون, ראו גם, לקריאה נוספת, קישורים חיצוניים, הערות שוליים,
  इन्हें भी देखें, सन्दर्भ, बाहरी कड़ियाँ, xem thêm, tham khảo, chú thích, liên kết ngoài, lihat pula, referensi, pranala luar,
  ดูเพิ่ม, อ้างอิง, แหล่งข้อมูลอื่น, เชิงอรรถ, หมายเหตุ, 같이 보기, 각주, 참고 문헌, 외부 링크,
  関連項目, 脚注, 注釈, 出典, 参考文献, 外部リンク,
  参见, 另见, 另見, 參見, 参看, 參看, 相关条目, 相關條目, 注释, 註釋, 參考文獻, 参考资料, 參考資料, 延伸阅读, 延伸閱讀, 外部链接, 外部連結, 外部連接`
    .split(',')
    .map(normalizeForSearch),
);

export interface ArticleBlock extends Block {
  /** A list item that names a book or links to another site. */
  readonly isCitation?: boolean;
}

/**
 * Whether a section's blocks are references or further reading. The heading alone cannot say:
 * "Sources" or "Literatur" may be real prose, and no list of headings has every language.
 */
export function isAppendix(blocks: readonly ArticleBlock[]): boolean {
  const sumTextLength = (subset: readonly Block[]): number => subset.reduce((sum, { text }) => sum + text.length, 0);
  const prose = blocks.filter(({ kind, text, isCitation }) => kind === 'prose' && !isCitation && text.length > 200);
  if (sumTextLength(prose) > sumTextLength(blocks) / 2) return false;
  const section = blocks[0]?.section ?? [];
  if (section.some((heading) => APPENDIX_HEADINGS.has(normalizeForSearch(heading)))) return true;
  return (
    section.length > 0 && sumTextLength(blocks.filter(({ isCitation }) => isCitation)) > sumTextLength(blocks) * 0.7
  );
}
