import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SUPPLIED_DOCUMENTS_SCOPE as SUPPLIED } from '../../src/common/requestContext.ts';
import { declareManualCallData } from '../../src/research/localData.ts';
import { createClient } from '../support/servers/host.ts';

const [OPEN, CLOSED] = [path.resolve('/open'), path.resolve('/closed')];
const closedSources = [{ file: path.join(CLOSED, 'a.md'), title: 'a.md' }];

test.each([
  [{}, []],
  [{ source: 'wikipedia' }, []],
  [{ source: ['wikipedia'] }, []],
  [{ source: 'workspace' }, [OPEN]],
  [{ source: ['wikipedia', 'workspace'] }, [OPEN]],
  [{ source: 'a source added later' }, [OPEN]],
  [{ include: ['*.md'] }, [OPEN]],
  [{ documents: [] }, [SUPPLIED]],
  [{ source: ['workspace', 'documents'], documents: [] }, [OPEN, SUPPLIED]],
  [{ report: { source: 'wikipedia', sources: [{ title: 'Page', suppliedBy: 'documents' }] } }, [SUPPLIED]],
  [{ source: [] }, [OPEN]],
  [{ source: null }, [OPEN]],
  [{ report: 'not an object' }, [OPEN]],
  [{ report: { source: ['wikipedia', 'workspace'], folders: [OPEN], sources: [] } }, [OPEN]],
  [{ report: { source: 'wikipedia', sources: closedSources } }, [CLOSED]],
  [{ source: 'workspace', report: { source: 'workspace', sources: closedSources } }, [OPEN, CLOSED]],
])('a manual call of the bundled server with %j declares %j', (args, expected) => {
  expect(declareManualCallData('precis', args)([OPEN])).toEqual(expected);
});

test('the pool uses the declaration, not the arguments, and sends nothing without one', async () => {
  const client = createClient();
  onTestFinished(() => client.close());
  const callTool = (declareLocalData) =>
    client.callTool('precis', 'sample', { texts: ['a'], source: 'wikipedia' }, { declareLocalData });
  await expect(callTool(undefined)).rejects.toThrow('declareLocalData');
  await callTool((openFolders) => [...openFolders, CLOSED, CLOSED]);
  expect(client.seen.samples.map(({ origin }) => origin.calls[0].folders)).toEqual([[client.workspace, CLOSED]]);
});
