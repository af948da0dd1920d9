// Appends the character in the second argument to the title of report "a", 20 times, in the store in the first.
import { ReportStore } from '../../src/research/reportStore.ts';

const [directory, character] = process.argv.slice(2);
const store = new ReportStore(directory!);
for (let count = 0; count < 20; count++) {
  await store.update('a', (report) => ({ ...report, title: report.title + character }));
}
