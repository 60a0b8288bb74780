// aimock's ES module imports zlib.crc32, which Node 18 lacks. Its CommonJS build needs that only for Bedrock.
import { createRequire } from 'node:module';

export const { LLMock } = createRequire(import.meta.url)('@copilotkit/aimock');
