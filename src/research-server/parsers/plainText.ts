import { BlockBuilder, type ParsedDocument } from './blockBuilder.ts';
import { getIndent, splitLines } from './lines.ts';
import { addParagraph, ADORNMENT, findParagraphEnd, UnderlineRanking } from './paragraphs.ts';

export function parsePlainText(text: string): ParsedDocument {
  const lines = splitLines(text);
  const builder = new BlockBuilder();
  const underlines = new UnderlineRanking();
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    if (getIndent(line) < 0 || ADORNMENT.test(line)) continue;
    const level = underlines.getLevel(lines, index);
    if (level) builder.enterSection(level, line.trim(), { line: index + 1 });
    else {
      const end = findParagraphEnd(lines, index);
      addParagraph(builder, lines.slice(index, end).join('\n'), index + 1);
      index = end - 1;
    }
  }
  return builder.build();
}
