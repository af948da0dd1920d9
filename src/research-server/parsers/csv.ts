import { parse, type Options } from 'csv-parse/sync';
import { truncateLabel } from '../retrieval/document.ts';
import { BlockBuilder, type ParsedDocument } from './blockBuilder.ts';
import { ParseError } from './errors.ts';

const DELIMITERS = ['\t', ';', ',', '|'];
const SAMPLE_RECORD_COUNT = 30;
const OPTIONS: Options = { relax_column_count: true, relax_quotes: true, record_delimiter: '\n' };
/** Excel's declaration of the delimiter, on the first line. */
const DELIMITER_DECLARATION = /^"?sep=(.)"?(?=\n)/i;
const NUMBER = /^[-+−$€£]?\d[\d\s.,]*%?$/;

/** The delimiter that splits the most sample records into the same number of fields. */
function selectDelimiter(text: string): string {
  const scores = DELIMITERS.map((delimiter) => {
    const records = parse(text, { ...OPTIONS, delimiter, to: SAMPLE_RECORD_COUNT, skip_records_with_error: true });
    const groups = Map.groupBy(records, ({ length }) => length);
    // The header tells a delimiter from a decimal comma, and the field count breaks a tie.
    return Math.max(
      0,
      ...[...groups].map(([fieldCount, { length }]) => (fieldCount > 1 ? length + fieldCount / 1000 : 0)),
    );
  });
  const best = Math.max(...scores);
  return best > 0 ? (DELIMITERS[scores.indexOf(best)] ?? ',') : ',';
}

function readRecords(text: string, delimiter: string): { cells: string[]; line: number }[] {
  let records: string[][];
  try {
    records = parse(text, { ...OPTIONS, delimiter });
  } catch (error) {
    // The library's message quotes the content.
    throw new ParseError('damaged', `a quoted field is not closed by line ${(error as { lines?: number }).lines}`);
  }
  let nextLine = 1;
  return records
    .map((fields) => {
      const line = nextLine;
      nextLine += fields.join('').split('\n').length;
      return { cells: fields.map((field) => field.trim().replace(/^="(.*)"$/, '$1')), line };
    })
    .filter(({ cells }) => cells.some(Boolean));
}

/** One block for each record, labelled with the column headers. Values are kept as they are written. */
export function parseCsv(source: string): ParsedDocument {
  const normalized = source.replaceAll(/\r\n?/g, '\n');
  const text = normalized.replace(DELIMITER_DECLARATION, '');
  const records = readRecords(text, DELIMITER_DECLARATION.exec(normalized)?.[1] ?? selectDelimiter(text));
  // Title rows above the header fill fewer columns than the table does.
  const widths = records.slice(0, SAMPLE_RECORD_COUNT).map(({ cells }) => cells.filter(Boolean).length);
  const maxWidth = Math.max(...widths);
  const headerIndex = widths.findIndex((width) => width >= Math.min(maxWidth, Math.max(2, maxWidth * 0.6)));
  const header = records[headerIndex]?.cells ?? [];
  // Years are headers too, so only a numeric first field or a decimal marks a record of data.
  const isData = NUMBER.test(header[0] ?? '') || header.some((cell) => NUMBER.test(cell) && !/^\d{4}$/.test(cell));
  const headers = isData || headerIndex === records.length - 1 ? [] : header.map(truncateLabel);

  const builder = new BlockBuilder();
  for (const [index, { cells, line }] of records.entries()) {
    if (index !== headerIndex || headers.length === 0)
      builder.addRow(index > headerIndex ? headers : [], cells, { line });
  }
  return builder.build();
}
