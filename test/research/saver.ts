// Saves reports to the store directory in the first argument, printing each one's id once it is saved.
import { ReportStore } from '../../src/research/reportStore.ts';
import { createReport, createSection } from '../report/samples.ts';

const [directory, round, count = Infinity] = process.argv.slice(2);
const store = new ReportStore(directory!);
const sections = [createSection('A long text [1]. '.repeat(5000))];

for (let step = 0; step < Number(count); step++) {
  // Every other save replaces a file that was there before.
  const id = step % 2 === 0 ? 'rewritten' : `${round}-${step}`;
  await store.save(createReport({ id, title: `${round}-${step}`, sections })).then(
    () => console.log(id),
    (error) => console.log(error.details.code),
  );
}
