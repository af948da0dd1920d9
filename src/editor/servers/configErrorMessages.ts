import { l10n } from 'vscode';
import type { ConfigErrorDetails } from '../../mcp/errors.ts';

export function localizeConfigError(configError: ConfigErrorDetails): string {
  switch (configError.code) {
    case 'notJson':
      return l10n.t('This is not valid JSON ({0}). Check the commas, quotes and brackets.', configError.detail);
    case 'notUtf8':
      return l10n.t('{0} is not UTF-8 text. Save it with the UTF-8 encoding.', configError.file);
    case 'fileTooLarge':
      return l10n.t('{0} is larger than {1} MB, so it is not read.', configError.file, configError.megabytes);
    case 'fileUnreadable':
      return l10n.t(
        '{0} cannot be read ({1}). Check its path and its permissions.',
        configError.file,
        configError.detail,
      );
    case 'tooDeep':
      return l10n.t('The JSON is nested more than {0} levels deep, so it is not read.', configError.limit);
    case 'noServersKey':
      return l10n.t('No servers were found here. Put them in an object named “servers” or “mcpServers”.');
    case 'duplicateName':
      return l10n.t('“{0}” is defined again further down, so this entry is not used.', configError.name);
    case 'wrongType':
      return {
        string: l10n.t('“{0}” must be a string.', configError.key),
        strings: l10n.t('“{0}” must be a list of strings.', configError.key),
        object: l10n.t('“{0}” must be an object.', configError.key),
        boolean: l10n.t('“{0}” must be true or false.', configError.key),
      }[configError.expected];
    case 'missingKey':
      return l10n.t('This entry needs “{0}”.', configError.key);
    case 'needsCommandOrUrl':
      return l10n.t('An entry needs either “command” or “url”.');
    case 'unknownValue':
      return l10n.t(
        '“{0}” cannot be “{1}”. Use one of: {2}.',
        configError.key,
        configError.value,
        configError.known.join(', '),
      );
    case 'misspeltKey':
      return l10n.t('“{0}” must be written “{1}”.', configError.key, configError.known);
    case 'headersHelper':
      return l10n.t('“headersHelper” runs a command, which Precis does not do. Use “headers” with an input instead.');
    case 'sandbox':
      return l10n.t(
        '“sandboxEnabled” asks for a sandbox, and Precis has none. Remove it to run the server without one.',
      );
    case 'badUrl':
      return l10n.t('Invalid URL: it must start with https:// or http://, and credentials belong in “headers”.');
    case 'badHeader':
      return l10n.t('The header “{0}” has a character that HTTP does not allow.', configError.header);
    case 'unsetVariable':
      return l10n.t(
        '{0} is not set in the editor’s environment. Set it and restart the editor, or use an input.',
        configError.variable,
      );
    case 'unknownVariable':
      return l10n.t('{0} is not a supported variable. Replace it with its value.', configError.variable);
    case 'noFolder':
      return l10n.t('{0} needs a folder that is open. Open it, or write the full path.', configError.variable);
    case 'unknownInput':
      return l10n.t('{0} is not among this file’s “inputs”. Add it there.', configError.variable);
    case 'commandInput':
      return l10n.t(
        '{0} runs a command, which Precis does not do. Make it a “promptString” or a “pickString”.',
        configError.variable,
      );
  }
}
