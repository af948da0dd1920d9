import type { ParsedDocument } from '../blockBuilder.ts';
import { maskSecrets } from './maskSecrets.ts';

const SEPARATOR = '\0';
/** Embedded images and fonts, wherever the format's parser has kept them. */
const DATA_URL_PAYLOAD = /(?<=;base64,)[A-Za-z\d+/=]{100,}/g;

/** Masks the secrets in every text of `document`. The blocks are scanned as one text, since a key may span several. */
export function maskDocument(document: ParsedDocument): ParsedDocument {
  const { blocks, title = '' } = document;
  const sections = new Set<string[]>();
  const labelSet = new Set([title]);
  for (const { section, caption } of blocks) {
    if (caption) labelSet.add(caption);
    if (sections.has(section)) continue;
    sections.add(section);
    for (const heading of section) labelSet.add(heading);
  }
  const labels = [...labelSet];
  const original = blocks
    .map(({ text }) => text)
    .concat(labels)
    .map((text) => (text.includes(SEPARATOR) ? text.replaceAll(SEPARATOR, '') : text))
    .join(SEPARATOR);
  const masked = maskSecrets(original.includes(';base64,') ? original.replace(DATA_URL_PAYLOAD, '…') : original);
  if (masked === original) return document;

  const texts = masked.split(SEPARATOR);
  const maskedLabels = new Map(labels.map((label, index) => [label, texts[blocks.length + index]]));
  const maskLabel = (label: string): string => maskedLabels.get(label) ?? '';
  const maskedSections = new Map(Array.from(sections, (section) => [section, section.map(maskLabel)]));
  return {
    ...document,
    title: maskLabel(title) || undefined,
    blocks: blocks.map((block, index) => ({
      ...block,
      text: texts[index] ?? '',
      section: maskedSections.get(block.section) ?? [],
      ...(block.caption && { caption: maskLabel(block.caption) }),
    })),
  };
}
