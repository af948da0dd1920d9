const { connect } = require('node:net');
const { createInterface } = require('node:readline');
const { compileFunction } = require('node:vm');
const vscode = require('vscode');

async function answer({ id, source, argument }) {
  try {
    const run = compileFunction(`return ${source}`, ['require'])(require);
    return JSON.stringify({ id, value: await run(vscode, argument) });
  } catch (error) {
    return JSON.stringify({ id, error: String(error?.message ?? error) });
  }
}

exports.activate = () => {
  const socket = connect(process.env.PRECIS_DRIVER_SOCKET);
  createInterface({ input: socket }).on('line', async (line) => socket.write(`${await answer(JSON.parse(line))}\n`));
};
