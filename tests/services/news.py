"""The articles of the fault tests: invented ones, or for `make faults` real ones from the files in FAULT_ARTICLES."""

import os
import random
from datetime import UTC, datetime, timedelta
from itertools import islice

from samestory import readers
from samestory.article import Article

FILES = os.environ.get("FAULT_ARTICLES", "").split()
IS_FULL = bool(FILES)
FULL_COUNT = 21_000
START = datetime(2024, 3, 1, tzinfo=UTC)

_NAMES = "华信远东海联安泰恒通瑞丰金桥天成中汇新元宏达永盛嘉禾正阳长风"
_DEEDS = ["中标{}亿元项目", "拟回购{}万股", "净利润增长{}%", "获得{}万元补助", "召回{}辆汽车", "裁员{}人"]
_WORDS = (  # noqa: SIM905
    "港口 芯片 疫苗 航线 电池 矿山 粮食 铁路 保险 光伏 钢材 纺织 软件 水泥 旅游 医院 学校 电网 卫星 物流 渔业 "
    "化肥 家具 玻璃 稀土 乳品 白酒 游戏 电影 造船 机床 轮胎 天然气 机器人 合同 订单 产能 出口 研发 审批 诉讼 "
    "融资 债券 分红 并购 试验 专利 工厂 门店 库存 价格 需求 扩大 下降 恢复 推迟 完成 启动 暂停 改造"
).split()


def load():
    return real(FULL_COUNT) if IS_FULL else invented(600)


def real(count):
    """An equal share of each file, each in its own order."""
    found = []
    for file in FILES:
        usable = (article for article, *_ in readers.read([file]) if isinstance(article, Article))
        share = islice(usable, -(-count // len(FILES)))
        found += [article.model_dump(mode="json", exclude_defaults=True) for article in share]
    assert len(found) >= count, f"{FILES} give {len(found)} articles, and {count} are needed"
    return [article | {"id": str(number)} for number, article in enumerate(found)]


def invented(count, seed=1):
    """Flashes, a third of which repeat or extend a recent one."""
    rng, found = random.Random(seed), []

    def sentence():
        return "".join(rng.sample(_WORDS, 9)) + f"{rng.randrange(2, 9999)}吨。"

    for number in range(count):
        if found and rng.random() < 1 / 3:
            earlier = rng.choice(found[-40:])
            title, text = earlier["title"], earlier["text"] + rng.choice(["", sentence() + sentence()])
        else:
            title = "".join(rng.sample(_NAMES, 4)) + "集团" + rng.choice(_DEEDS).format(rng.randrange(2, 999))
            text = f"{title}。{sentence()}{sentence()}"
        published = (START + timedelta(minutes=number)).isoformat()
        source = rng.choice(["晨报", "晚报", "快讯"])
        found.append({"id": str(number), "title": title, "text": text, "source": source, "published": published})
    return found
