// The agent whose conversations the samples in this folder hold.
import { hostAt } from '../../support/provider.mjs';
import { PICTURE } from '../../tools/support.mjs';

export const USER_PICTURE = Buffer.concat([PICTURE, Buffer.from('from a user')]);
export const TOOL_PICTURE = Buffer.concat([PICTURE, Buffer.from('from a tool')]);

export const FILES = { 'work/chart.png': TOOL_PICTURE, 'wait.sh': 'touch started; exec sleep 600' };

/** A model for each way in which version 1 kept reasoning. */
export const REASONERS = {
  thinking: 'an/one',
  reasoning_content: 'deepseek/deepseek-v4',
  reasoning_details: 'openrouter/anthropic/claude-sonnet-4.6',
  extra_content: 'google/gemini-3-flash',
};

export function configAt(url) {
  const host = (name, id) => ({
    baseUrl: hostAt(url, name, 'openai'), api: 'openai-completions', apiKey: `key-of-${name}`,
    models: [{ id, name: id, contextWindow: 100_000, maxTokens: 500, input: ['text', 'image'], reasoning: true }],
  });
  const providers = {
    deepseek: host('deepseek', 'deepseek-v4'),
    openrouter: host('openrouter', 'anthropic/claude-sonnet-4.6'),
    google: host('google', 'gemini-3-flash'),
  };
  const skills = [{ name: 'wait', description: 'Waits', script: './wait.sh' }];
  return { models: { providers }, agents: { main: { default: true, workspace: './work', tools: ['read'], skills } } };
}

export const onModel = (model) => ({ agents: { defaults: { model } } });
