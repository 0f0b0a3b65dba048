import { largest } from "../../core/largest.ts";
import type { Message } from "../../core/messages.ts";
import { contentText } from "../../core/messages.ts";
import { cutToFit } from "../../tools/tool-message.ts";
import type { Meter } from "./room.ts";

/**
 * Cuts tool results until the prompt leaves room for a reply. The results that the model has not yet seen get
 * the room that is left, and at least half of all that results can have. A message that is not cut stays the same object.
 */
export async function cutResults(messages: readonly Message[], meter: Meter): Promise<readonly Message[]> {
  if (meter.roomWith(messages) >= 0) return messages;
  const firstNew = messages.findLastIndex(({ role }) => role !== "tool") + 1;
  const cut = (oldLength: number, newLength: number): Message[] =>
    messages.map((message, index) => cutResult(message, index < firstNew ? oldLength : newLength));
  const roomAt = (oldLength: number, newLength: number): number => meter.roomWith(cut(oldLength, newLength));

  const most = roomAt(0, 0);
  // No cut can help, so the overflow is left to show its true size.
  if (most + meter.reserve <= 0) return messages;
  // In a context that is nearly full without them, the results and the reply share what is left.
  const least = Math.min(0, (most - meter.reserve) / 2);

  const whole = messages.reduce((longest, { content }) => Math.max(longest, contentText(content).length), 0);
  const oldLength = await largest(
    whole,
    (length) => roomAt(length, 0) >= (most + least) / 2 || roomAt(length, whole) >= least,
  );
  return cut(oldLength, await largest(whole, (length) => roomAt(oldLength, length) >= least));
}

function cutResult(message: Message, length: number): Message {
  if (message.role !== "tool") return message;
  const text = contentText(message.content);
  const content = cutToFit(text, length);
  return content === text ? message : { ...message, content };
}
