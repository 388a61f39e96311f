// Everything that the page says, as [English, Chinese].

const count = (one, many = `${one}s`) => (n) => `${number(n)} ${n === 1 ? one : many}`;

const WORDS = {
  otherLanguage: ["中文", "English"],
  stories: ["Stories", "事件"],
  compare: ["Compare", "对比"],
  trace: ["Trace", "溯源"],
  search: ["Search", "搜索"],
  searchHint: ["Search stories", "搜索公司、人名、关键词"],
  more: ["More", "更多"],
  addFile: ["Add a file of articles…", "导入文章文件…"],
  feed: ["Atom feed of this view", "订阅当前筛选（Atom）"],
  labels: ["Export corrections as labels", "导出人工修正作为标注"],
  noLabels: ["No story has been corrected yet.", "还没有人工修正。"],
  api: ["API reference", "API 文档"],
  live: ["Live", "实时"],
  indexing: ["Indexing…", "正在建立索引…"],
  offline: ["Reconnecting…", "正在重连…"],
  notices: ["Warnings from the server", "服务器警告"],
  unreachable: ["The server does not answer.", "服务器没有响应。"],

  new: ["New", "新事件"],
  update: ["Update", "进展"],
  duplicate: ["Duplicate", "重复"],
  rejected: ["Rejected", "无效"],
  replayed: ["Sent before", "已导入过"],
  added: ["Added", "新增"],
  changed: ["Changed", "变更"],
  reversed: ["Reversed", "反转"],
  first: ["First", "首发"],
  merge: ["Merged in", "人工并入"],
  split: ["Split out", "人工拆出"],
  outlets: [count("outlet"), (n) => `${number(n)} 家媒体`],
  articles: [count("article"), (n) => `${number(n)} 篇`],
  storyCount: [count("story", "stories"), (n) => `${number(n)} 个事件`],
  updates: [count("update"), (n) => `${number(n)} 条进展`],
  copies: [count("copy", "copies"), (n) => `${number(n)} 篇重复`],
  fresh: [(n) => `↑ ${count("story", "stories")(n)} with news`, (n) => `↑ ${n} 个事件有新消息`],
  older: ["Show more", "加载更多"],
  undated: ["No usable date: filed at the time it arrived", "没有可用的日期，按到达时间排列"],
  unknownOutlet: ["Unnamed outlet", "未知来源"],
  today: ["Today", "今天"],

  day: ["24 h", "24小时"],
  week: ["7 d", "7天"],
  all: ["All", "全部"],
  chart: ["Articles by verdict", "各类文章数量"],
  withUpdate: ["Updated", "有进展"],
  withReversal: ["Reversed", "有反转"],
  outlet: ["Outlet", "媒体"],
  anyOutlet: ["All outlets", "全部媒体"],
  coverage: ["Coverage", "报道家数"],
  anyCoverage: ["Coverage", "不限家数"],
  atLeast: [(n) => `${n}+ outlets`, (n) => `${n} 家以上`],
  order: ["Order", "排序"],
  byLatest: ["Latest", "最新动态"],
  byStarted: ["Started", "最新事件"],
  byOutlets: ["Most covered", "报道最多"],
  clear: ["Clear filters", "清除筛选"],
  nothingFound: ["No story matches.", "没有符合条件的事件。"],
  nothingYet: ["No articles yet", "还没有文章"],
  howToStart: [
    "Add a CSV, Excel, JSON or RSS file, or start the server with your feeds:",
    "导入 CSV、Excel、JSON 或 RSS 文件，或者在启动时指定订阅源：",
  ],
  reading: [(name) => `Reading ${name}…`, (name) => `正在读取 ${name}…`],

  overview: ["Most covered in the last 24 hours", "近 24 小时报道最多"],
  totals: [
    (articles, stories) => `${count("article")(articles)} in ${count("story", "stories")(stories)}`,
    (articles, stories) => `${number(articles)} 篇文章，归为 ${number(stories)} 个事件`,
  ],
  keys: ["J and K move through the stories, / searches, Esc goes back.", "J、K 切换事件，/ 搜索，Esc 返回。"],
  back: ["← Stories", "← 返回"],
  toLatest: ["Latest ↓", "最新 ↓"],
  gone: ["This story is no longer kept.", "该事件已不在保存范围内。"],
  wasFirst: [(name) => `${name} was first`, (name) => `${name} 首发`],
  ahead: [(lead, name) => `, ${lead} ahead of ${name}`, (lead, name) => `，比 ${name} 早 ${lead}`],
  together: [(names) => `${names} reported it together`, (names) => `${names} 同时发布`],
  who: ["Who", "主体"],
  what: ["What", "动作"],
  when: ["When", "时间"],
  where: ["Where", "地点"],
  why: ["Why", "原因"],
  figures: ["Figures", "数字"],
  credits: [(name) => `credits ${name}`, (name) => `信源：${name}`],
  fullText: ["Full text", "全文"],
  reasons: ["Why this verdict", "判定依据"],
  omitted: [(n) => `${count("more article")(n)} not shown.`, (n) => `另有 ${number(n)} 篇未显示。`],
  seconds: [(n) => `${n} s`, (n) => `${n} 秒`],
  minutes: [(n) => `${n} min`, (n) => `${n} 分钟`],
  hours: [(n) => `${n} h`, (n) => `${n} 小时`],
  days: [count("day"), (n) => `${n} 天`],

  mergeWith: ["Merge with…", "合并…"],
  mergeTitle: ["Which story reports the same event?", "与哪个事件是同一件事？"],
  mergeHint: ["Search for another story", "搜索其他事件"],
  noNeighbours: ["No similar story was found. Search for one.", "没有找到相似事件，请搜索。"],
  mergeButton: ["Merge", "合并"],
  mergeNote: [
    "The later story joins the earlier one. To undo it, split its articles out.",
    "较晚的事件将并入较早的事件。如需撤销，请逐篇拆出。",
  ],
  merged: ["Merged. Later articles will join this story.", "已合并，后续文章将归入此事件。"],
  splitButton: ["Split out", "拆出"],
  splitTitle: ["Make this article a story of its own?", "把这篇文章拆为独立事件？"],
  splitDone: ["It is now a story of its own.", "已拆为独立事件。"],
  cancel: ["Cancel", "取消"],
  close: ["Close", "关闭"],

  sideBySide: ["Side by side", "并排对比"],
  earlier: ["Earlier article", "较早的文章"],
  later: ["Later article", "较晚的文章"],
  compareHint: [
    "Paste two articles to see whether the later one brings anything new. A short first line is taken as the title.",
    "粘贴两篇文章，看后一篇是否带来新信息。较短的首行视为标题。",
  ],
  pairVerdict: ["These two alone:", "仅就这两篇而言："],
  meansNew: ["another event", "不是同一事件"],
  meansUpdate: ["the same event, with something added or changed", "同一事件，有新增或变更"],
  meansDuplicate: ["the same event, with nothing material added", "同一事件，没有实质新信息"],
  onlyEarlier: ["Only in the earlier", "仅前一篇有"],
  onlyLater: ["Only in the later", "仅后一篇有"],
  meaning: ["Figure or meaning changed", "数字或含义不同"],
  article: ["Article", "文章"],
  traceHint: [
    "Paste an article to see which stored articles its sentences came from.",
    "粘贴一篇文章，查看每句话来自哪篇已保存的文章。",
  ],
  working: ["Working…", "处理中…"],
  tracing: [
    "Tracing… The first trace after a start has to read every stored article.",
    "正在溯源…服务启动后的首次溯源需要读取全部已保存的文章。",
  ],
  noSource: ["No stored article is a source of this one.", "已保存的文章中没有它的来源。"],
  original: [(share) => `${share} has no source here`, (share) => `${share} 未找到来源`],
  openStory: ["Open its story", "查看所属事件"],

  signIn: ["This server needs its token", "请输入访问令牌"],
  token: ["Token", "令牌"],
  wrongToken: ["That is not the token.", "令牌不正确。"],
  enter: ["Continue", "进入"],
};

export const isChinese = (localStorage.language ?? navigator.language).startsWith("zh");
export const locale = isChinese ? "zh-CN" : navigator.language.startsWith("en") ? navigator.language : "en";

export function say(key, ...values) {
  const word = WORDS[key][Number(isChinese)];
  return typeof word === "function" ? word(...values) : word;
}

export const number = (n) => n.toLocaleString(locale);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const listed = (names) => names.join(isChinese ? "、" : ", ");
export const capital = (word) => word[0].toUpperCase() + word.slice(1);

export function switchLanguage() {
  localStorage.language = isChinese ? "en" : "zh";
  location.reload();
}

export function translatePage() {
  document.documentElement.lang = locale;
  for (const node of document.querySelectorAll("[data-say]")) node.textContent = say(node.dataset.say);
  for (const node of document.querySelectorAll("[data-label]")) node.ariaLabel = say(node.dataset.label);
  for (const node of document.querySelectorAll("[data-hint]")) node.placeholder = say(node.dataset.hint);
}
