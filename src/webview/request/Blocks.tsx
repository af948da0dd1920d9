import * as l10n from '@vscode/l10n';
import type { JSX } from 'preact';
import type { SamplingPrompt, PromptBlock } from '../../sampling/prompt.ts';
import { Icon } from '../components/Buttons.tsx';
import { Media } from '../components/Media.tsx';
import { Json, RevealedText, Verbatim } from '../components/Verbatim.tsx';
import { EditableText } from './EditableText.tsx';
import type { EditBuffer } from './editBuffer.ts';

interface BlocksProps {
  readonly label: string;
  readonly blocks: readonly PromptBlock[];
  /** Given when the text may be edited. */
  readonly revision: EditBuffer | undefined;
}

export function PromptView({
  prompt,
  revision,
}: {
  prompt: SamplingPrompt;
  revision: BlocksProps['revision'];
}): JSX.Element {
  return (
    <>
      {prompt.system.length > 0 && (
        <TurnView label={l10n.t('System prompt')} blocks={prompt.system} revision={revision} />
      )}
      {prompt.turns.map(({ role, blocks }, index) => (
        <TurnView
          key={findEditableKeys(blocks)[0] ?? index}
          label={role === 'user' ? l10n.t('Turn {0}: user', index + 1) : l10n.t('Turn {0}: assistant', index + 1)}
          blocks={blocks}
          revision={revision}
        />
      ))}
      {prompt.tools.length > 0 && (
        <div class="turn">
          <h2 class="label">{l10n.t('Tools offered to the model')}</h2>
          {prompt.toolChoice !== undefined && <p class="hint">{l10n.t('Tool choice: {0}', prompt.toolChoice)}</p>}
          {prompt.tools.map(({ name, description, schemaJson }) => (
            <div class="nested">
              <ToolName name={name} />
              {description && <Verbatim text={description} />}
              <Json json={schemaJson} />
            </div>
          ))}
        </div>
      )}
      {prompt.stopSequences.length > 0 && (
        <div class="turn">
          <h2 class="label">{l10n.t('Stop sequences')}</h2>
          <Verbatim text={prompt.stopSequences.map((sequence) => JSON.stringify(sequence)).join('\n')} />
        </div>
      )}
    </>
  );
}

/** The keys of the texts that can be edited. */
export function findEditableKeys(blocks: readonly PromptBlock[]): string[] {
  return blocks.flatMap((block) => {
    if (block.type === 'toolResult') return findEditableKeys(block.blocks);
    return block.type === 'text' && block.key !== undefined ? [block.key] : [];
  });
}

export function TurnView(props: BlocksProps): JSX.Element {
  return (
    <div class="turn">
      <h2 class="label">{props.label}</h2>
      <BlockList {...props} />
    </div>
  );
}

function BlockList({ blocks, ...rest }: BlocksProps): JSX.Element {
  return (
    <>
      {blocks.map((block, index) => (
        <BlockView key={findEditableKeys([block])[0] ?? index} block={block} {...rest} />
      ))}
    </>
  );
}

function BlockView({ block, label, revision }: Omit<BlocksProps, 'blocks'> & { block: PromptBlock }): JSX.Element {
  switch (block.type) {
    case 'text':
      if (revision && block.key !== undefined) {
        return <EditableText text={block.text} textKey={block.key} label={label} revision={revision} />;
      }
      return (
        <>
          <Verbatim text={block.text} />
          {revision && <p class="hint">{l10n.t('Added by Precis.')}</p>}
        </>
      );
    case 'image':
      return <Media {...block} />;
    case 'toolUse':
      return (
        <div class="nested">
          <ToolName name={block.name} role={l10n.t('Tool call')} />
          <Json json={block.inputJson} />
        </div>
      );
    case 'toolResult':
      return (
        <div class="nested">
          <p>
            <Icon name={block.isError ? 'error' : 'output'} />{' '}
            {block.isError ? l10n.t('Tool error') : l10n.t('Tool result')}
          </p>
          <BlockList blocks={block.blocks} label={l10n.t('{0}, tool result', label)} revision={revision} />
        </div>
      );
  }
}

function ToolName({ name, role }: { name: string; role?: string }): JSX.Element {
  return (
    <p>
      <Icon name="tools" /> {role}{' '}
      <code>
        <RevealedText text={name} />
      </code>
    </p>
  );
}
