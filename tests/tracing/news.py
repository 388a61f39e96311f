"""Invented articles."""

FERRY = {
    "id": "ferry",
    "source": "Harbour Times",
    "published": "2026-03-01T08:00:00Z",
    "title": "Ferry sinks off Port Alden",
    "text": "A passenger ferry carrying 212 people sank off Port Alden on Sunday after striking a reef in dense fog. "
    "The coastguard said 3 passengers died and 14 were taken to hospital with hypothermia. "
    "Investigators have recovered the vessel's voyage recorder from the wreck.",
}
BANK = {
    "id": "bank",
    "published": "2026-03-01T09:00:00Z",
    "title": "Norvale Bank lifts its dividend",
    "text": "Norvale Bank said annual profit rose 12 percent to $1.2 billion on stronger mortgage lending. "
    "Chief executive Ines Marlowe promised to open forty branches in the northern provinces by autumn.",
}
ORCHARD = {
    "id": "orchard",
    "published": "2026-03-01T10:00:00Z",
    "title": "Late frost ruins cherry harvest",
    "text": "Growers in the Tessaly valley expect to lose most cherries after a late frost killed the blossom. "
    "The farmers' cooperative has asked the ministry for emergency loans and cheaper crop insurance.",
}
QUAKE = {
    "id": "quake",
    "published": "2026-03-01T11:00:00+08:00",
    "title": "栖原县发生5.8级地震",
    "text": "栖原县3月1日凌晨发生5.8级地震，已造成3人遇难、27人受伤。当地消防部门调集两支救援队携带搜救犬赶赴震中村庄。"
    "通往山区的公路因塌方中断，抢修人员正在清理落石。",
}
DRUG = {
    "id": "drug",
    "published": "2026-03-01T12:00:00+08:00",
    "title": "澜汀制药：LT-2041片获得临床试验批准",
    "text": "澜汀制药公告，公司收到国家药监局核准签发的药物临床试验批准通知书，同意LT-2041片开展临床试验。"
    "药品研发周期长、环节多，容易受到不确定性因素的影响，敬请广大投资者谨慎决策。该药拟用于治疗成人高血压。",
}
ALL = [FERRY, BANK, ORCHARD, QUAKE, DRUG]
OWN = "Our reporter spent the night at the lighthouse, where volunteers handed out soup and blankets."


def sentence(article, place):
    stop = "。" if "。" in article["text"] else ". "
    return article["text"].split(stop)[place].rstrip(".") + stop.strip()
