// The engine words its reasons in English. One that is missing here is shown as it is.

import { el } from "./dom.js";
import { isChinese } from "./words.js";

const CHINESE = [
  ["a revision: the same source and id, with an edited text", "修订稿：来源和编号相同，正文有改动"],
  ["a recurring notice: the same outlet and wording, for another day", "例行通报：媒体和措辞相同，但日期不同"],
  ["judged by its title: its text is filler that other articles carry too", "按标题判定：正文是其他文章也有的套话"],
  ["judged by its title, which has nothing to do with its text", "按标题判定：正文与标题无关"],
  ["another name in the same wording", "措辞相同，名称不同"],
  ["a word of the headline is replaced by another", "标题中有一个词被替换"],
  [
    "it reports a turn, such as a death or an arrest, that the earlier article does not",
    "报道了此前文章没有的重大进展，如死亡或被捕",
  ],
  ["a round-up is its own event", "汇总稿自成一个事件"],
  ["another product or security code", "产品代号或证券代码不同"],
  ["same product or security code", "产品代号或证券代码相同"],
  ["a figure or date differs", "数字或日期不同"],
  ["a statement is turned round", "说法出现反转"],
  ["a planned step has been taken", "计划中的事项已经落实"],
  ["the same text, apart from markup, datelines and credits", "除格式、电头和署名外，正文相同"],
  ["another subject: (.*), not (.*)", "主体不同：是$1，不是$2"],
  ["same subject: (.*)", "主体相同：$1"],
  ["the nearest earlier article, (.*), reports another event", "最接近的较早文章（$1）报道的是另一事件"],
  ["no earlier article in the window resembles it", "时间窗口内没有相似的较早文章"],
  ["same place", "地点相同"],
  ["another place", "地点不同"],
  ["same day", "日期相同"],
  ["another day", "日期不同"],
  ["no new figure", "没有新数字"],
  ["some new figures", "有部分新数字"],
  ["other figures", "数字不同"],
  ["(\\d+%) of its wording is in the earlier article", "$1 的措辞见于较早的文章"],
  ["nothing material is added", "没有实质新信息"],
].map(([english, chinese]) => [new RegExp(`^${english}$`), chinese]);

function translated(reason) {
  const found = isChinese && CHINESE.find(([english]) => english.test(reason));
  return found ? reason.replace(...found) : reason;
}

export const reasonList = (reasons, hidden = false) =>
  el("ul.reasons", { hidden }, reasons.map((reason) => el("li", null, translated(reason))));
