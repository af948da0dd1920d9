import { expect, test } from 'vitest';
import { getFormFields, parseField } from '../../src/forms/fields.ts';
import { parseUriTemplate } from '../../src/forms/uriTemplate.ts';

const $defs = { Size: { title: 'Size', type: 'string', enum: ['s', 'm'] } };
const createField = (schema: unknown, required = ['a']) =>
  getFormFields({ properties: { a: schema }, required, $defs })[0]!;

test.for<[object | boolean, string, string[]?]>([
  [{ type: 'string' }, 'text'],
  [{ type: ['integer', 'null'] }, 'number'],
  [{ anyOf: [{ type: 'string' }, { type: 'null' }], default: null }, 'text'],
  [{ anyOf: [{ $ref: '#/$defs/Size' }, { type: 'null' }] }, 'one', ['s', 'm']],
  [{ type: 'boolean' }, 'one', ['true', 'false']],
  [{ type: 'string', enum: ['a'], enumNames: ['First'] }, 'one', ['First']],
  [{ type: 'string', oneOf: [{ const: 'a', title: 'First' }] }, 'one', ['First']],
  [{ type: 'array', items: { anyOf: [{ const: 'a', title: 'First' }] } }, 'many', ['First']],
  [{ type: 'array', items: { type: 'string' } }, 'json'],
  [{ anyOf: [{ type: 'string' }, { type: 'number' }] }, 'json'],
  [{ anyOf: [{ enum: ['a', 'b'] }, { type: 'array', items: { enum: ['a', 'b'] } }] }, 'many', ['a', 'b']],
  [true, 'json'],
])('%j is asked for as %s', ([schema, kind, labels = []]) => {
  const field = createField(schema);
  expect([field.kind, field.choices.map(({ label }) => label)]).toEqual([kind, labels]);
});

test.for<[object, string, object]>([
  [{ type: 'string' }, ' 007 ', { value: ' 007 ' }],
  [{ type: 'number' }, ' -150 ', { value: -150 }],
  [{ type: 'number' }, '.', { wrong: 'number' }],
  [{ type: 'number', maximum: 3 }, '3.10', { rule: expect.stringContaining('3') }],
  [{ type: 'integer', 'x-mcp-header': 'Id' }, '5.0', { value: 5 }],
  [{ type: 'number' }, '1,5', { wrong: 'number' }],
  [{ type: 'number' }, '', { wrong: 'number' }],
  [{ type: 'integer' }, '1.5', { rule: expect.stringContaining('integer') }],
  [{ type: 'integer', maximum: 10 }, '11', { rule: expect.stringContaining('10') }],
  [{ type: 'string', format: 'email' }, 'ada', { rule: expect.stringContaining('email') }],
  [{ type: 'array' }, '[1,', { wrong: 'json' }],
  [{ type: 'array', items: { $ref: '#/$defs/Elsewhere' } }, '[1]', { value: [1] }],
])('%j reads %j', ([schema, typed, reading]) => {
  expect(parseField(createField(schema), typed)).toEqual(reading);
});

test.for<[object, string, string?]>([
  [{ type: 'integer', minimum: 0 }, '1234567890123456789'],
  [{ type: 'number' }, '3.10'],
  [{ type: 'number' }, '-1.5e2'],
  [{ type: 'number' }, '0.1234567890123456789'],
  [{ type: 'number' }, '+009007199254740993.', '9007199254740993'],
  [{ type: 'number' }, '-.50', '-0.50'],
  [{ type: 'number' }, '00', '0'],
  [{ type: 'array', items: { type: 'number' } }, '[3.10,1e999,-0]'],
  [{ type: 'object' }, '{"a":{"ids":[1234567890123456789],"text":"3.10"}}'],
  [{}, '3.10'],
])('%j keeps the digits of %s', ([schema, typed, expected = typed]) => {
  expect(JSON.stringify(parseField(createField(schema), typed))).toBe(`{"value":${expected}}`);
});

test('an optional field that is empty is omitted', () => {
  expect(parseField(createField({ type: 'number' }, []), '')).toEqual({ value: undefined });
});

test('a resource template needs its path’s variables, and encodes them', () => {
  const { parameters, expand } = parseUriTemplate('notes://{id}/text{?page}');
  expect(parameters).toEqual([
    { name: 'id', required: true },
    { name: 'page', required: false },
  ]);
  expect(expand({ id: 'a/b c' })).toBe('notes://a%2Fb%20c/text');
});
