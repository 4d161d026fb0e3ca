import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Chat, Message } from "./chat.ts";
import type { ChatFile, FileKind } from "./files.ts";
import { readKeyboard } from "./keyboard.ts";
import type { Params } from "./params.ts";
import { readReaction } from "./reactions.ts";
import { badRequest, Refusal } from "./refusal.ts";
import type { State } from "./state.ts";
import { codePoints, type Formatted, readCaption, readText } from "./text.ts";

type Method = (state: State, params: Params, hangUp: AbortSignal) => unknown;

const ACTION =
  /^(typing|choose_sticker|find_location|upload_(photo|document)|(record|upload)_(video|voice|video_note))$/;
const NOT_MODIFIED =
  "message is not modified: specified new message content and reply markup are exactly the same as a current content and reply markup of the message";

/** The Bot API's methods. Each checks everything before it changes anything; one that returns nothing answers `true`. */
export const methods: Record<string, Method> = {
  getMe: ({ bot, hasTopics }) => ({
    ...bot,
    has_topics_enabled: hasTopics,
    can_join_groups: true,
    can_read_all_group_messages: false,
    supports_inline_queries: false,
  }),

  getUpdates: ({ updates }, params, hangUp) => updates.poll(params, hangUp),

  deleteWebhook: ({ updates }, params) => updates.setWebhook("", params.drop_pending_updates),

  setWebhook({ updates }, { url = "", drop_pending_updates }) {
    if (url && !url.startsWith("https://")) throw badRequest("bad webhook: An HTTPS URL must be provided for webhook");
    updates.setWebhook(url, drop_pending_updates);
  },

  setMyCommands(state, { commands = [] }) {
    if (commands.length > 100) throw badRequest("BOT_COMMANDS_TOO_MUCH");
    for (const { command = "", description } of commands) {
      if (!/^[a-z0-9_]{1,32}$/.test(command)) throw badRequest("BOT_COMMAND_INVALID");
      if (!description?.trim()) throw badRequest("command description must be non-empty");
      if (codePoints(description) > 256) throw badRequest("command description length must not exceed 256");
    }
    state.commands = commands;
  },

  sendMessage: (state, params) => send(state, params, readText(params)),
  sendPhoto: sendFile("photo"),
  sendVideo: sendFile("video"),
  sendDocument: sendFile("document"),

  sendMediaGroup(state, params) {
    const { media = [] } = params;
    if (media.length < 2 || media.length > 10) throw badRequest("wrong number of messages specified for an album");
    const items = media.map((item: Params) => ({
      ...readCaption(item),
      file: state.files.accept(item.type, item.media),
    }));
    const chat = findChat(state, params);
    const shared = { topic: topicOf(chat, params), silent: params.disable_notification };
    state.flood.spend(chat.info.id);
    const media_group_id = randomUUID();
    return items.map((item: Params) =>
      chat.add(state.bot, { ...item, ...shared, fields: { ...state.files.store(item.file), media_group_id } }).toWire(),
    );
  },

  createForumTopic(state, params) {
    const chat = findChat(state, params);
    if (!(chat.info.id > 0 ? state.hasTopics : chat.info.is_forum)) throw badRequest("the chat is not a forum");
    const name = topicName(params);
    state.flood.spend(chat.info.id);
    return { message_thread_id: chat.openTopic(state.bot, name).topic, name, icon_color: 0 };
  },

  editForumTopic(state, params) {
    const chat = findChat(state, params);
    const [topic, name] = [chat.topics.get(Number(params.message_thread_id)), topicName(params)];
    if (!topic) throw badRequest("TOPIC_ID_INVALID");
    state.flood.spend(chat.info.id);
    topic.name = name;
  },

  editMessageText(state, params) {
    const message = messageToEdit(state, params);
    if (message.file) throw badRequest("there is no text in the message to edit");
    return edit(state, params, message, readText(params));
  },

  editMessageReplyMarkup(state, params) {
    const message = messageToEdit(state, params);
    return edit(state, params, message, message);
  },

  deleteMessage(state, params) {
    const chat = findChat(state, params);
    const message = findMessage(chat, params.message_id, "delete");
    if (Date.now() / 1000 - message.date > 48 * 3600) throw badRequest("message can't be deleted");
    chat.remove(message);
  },

  sendChatAction(state, params) {
    findChat(state, params);
    if (!ACTION.test(params.action)) throw badRequest("wrong parameter action in request");
  },

  setMessageReaction(state, params) {
    const message = findMessage(findChat(state, params), params.message_id, "react");
    const reaction = readReaction(params.reaction);
    state.flood.spend(message.chat.id);
    message.reaction = reaction;
  },

  answerCallbackQuery({ taps }, { callback_query_id, text, show_alert }) {
    const tap = taps.get(callback_query_id);
    if (!tap || tap.answer) throw badRequest("query is too old and response timeout expired or query ID is invalid");
    if (codePoints(text ?? "") > 200) throw badRequest("MESSAGE_TOO_LONG");
    tap.answer = { text, showAlert: show_alert };
  },

  getFile: ({ files }, params) => files.prepareDownload(params.file_id),
};

function sendFile(kind: FileKind): Method {
  return (state, params) => send(state, params, readCaption(params), state.files.accept(kind, params[kind]));
}

function send(state: State, params: Params, formatted: Formatted, file?: ChatFile) {
  const chat = findChat(state, params);
  const [replyTo, topic] = [replyTarget(chat, params), topicOf(chat, params)];
  const keyboard = readKeyboard(params.reply_markup);
  state.flood.spend(chat.info.id);
  const fields = file && state.files.store(file);
  const silent = params.disable_notification;
  return chat.add(state.bot, { ...formatted, keyboard, replyTo, topic, silent, file, fields }).toWire();
}

/** An edit that names no keyboard removes the one that was there. */
function edit(state: State, params: Params, message: Message, { text, entities }: Formatted) {
  const keyboard = readKeyboard(params.reply_markup);
  state.flood.spend(message.chat.id);
  if (isDeepStrictEqual([text, entities, keyboard], [message.text, message.entities, message.keyboard])) {
    throw badRequest(NOT_MODIFIED);
  }
  message.versions.push(message.text);
  Object.assign(message, { text, entities }).setKeyboard(keyboard);
  return message.toWire();
}

function replyTarget(chat: Chat, params: Params) {
  const reply = params.reply_parameters ?? { ...params, message_id: params.reply_to_message_id };
  if (!reply.message_id) return undefined;
  if (reply.allow_sending_without_reply) return chat.find(reply.message_id);
  return findMessage(chat, reply.message_id, "be replied");
}

function messageToEdit(state: State, params: Params) {
  const message = findMessage(findChat(state, params), params.message_id, "edit");
  if (!message.fromBot) throw badRequest("message can't be edited");
  return message;
}

function findChat({ chats }: State, { chat_id }: Params) {
  const chat = chats.get(Number(chat_id));
  if (!chat) throw badRequest(chat_id ? "chat not found" : "chat_id is empty");
  if (chat.isBlocked) throw new Refusal(403, "Forbidden: bot was blocked by the user");
  if (chat.movedTo)
    throw Object.assign(badRequest("group chat was upgraded to a supergroup chat"), { movedTo: chat.movedTo });
  return chat;
}

function topicOf(chat: Chat, { message_thread_id }: Params) {
  if (!Number(message_thread_id)) return undefined;
  const topic = chat.topics.get(Number(message_thread_id));
  if (!topic || topic.isClosed) throw badRequest(topic ? "TOPIC_CLOSED" : "message thread not found");
  return Number(message_thread_id);
}

function topicName({ name = "" }: Params): string {
  if (!name.trim() || codePoints(name) > 128) throw badRequest("TOPIC_TITLE_EMPTY");
  return name;
}

function findMessage(chat: Chat, id: unknown, purpose: string) {
  const message = chat.find(id);
  if (!message) throw badRequest(`message to ${purpose} not found`);
  return message;
}
