package demo

// language is what posts are put together from. Each has the same number of angles.
type language struct {
	writers  []writer
	subjects []subject
	angles   []angle
	// comments and replies suit any post.
	comments, replies []string
}

type writer struct{ id, nickname, bio string }

// subject has its tags separated by spaces.
type subject struct{ name, tags, tip string }

// angle is a post with places for {subject}, {Subject} and {tip}.
type angle struct{ title, description, body string }

func english() *language {
	return &language{
		writers: []writer{
			{"sample-otter", "Sample Otter", "Floats, mostly."},
			{"placeholder-puffin", "Placeholder Puffin", "Here until someone real turns up."},
			{"lorem-lynx", "Lorem Lynx", "Writes a little every morning."},
			{"mock-marmot", "Mock Marmot", "Hobbies in summer, notes in winter."},
			{"example-egret", "Example Egret", "Stands very still and takes notes."},
			{"fixture-fox", "Fixture Fox", "Set up before every test."},
		},
		comments: []string{
			"I tried this at the weekend, and it worked.", "What would you do differently a second time?", "Saved for later. Thank you!",
			"The part about changing **one thing** at a time is what I needed.", "I had the opposite experience, though I may have been impatient.",
			"Is there a book that you would start with?", "Short and useful, which is rare.",
		},
		replies: []string{"Same here.", "Good point. I hadn't thought of that.", "It depends on how much time you have.", "Give it another week.", "Agreed, *mostly*."},
		subjects: []subject{
			{"sourdough", "cooking baking", "Watch the dough rather than the clock: a cold kitchen can double the rise."},
			{"pour-over coffee", "coffee", "If it tastes sour, grind finer; if it tastes bitter, grind coarser."},
			{"fresh pasta", "cooking", "Half an hour of rest does more for the dough than ten more minutes of kneading."},
			{"quick pickles", "cooking", "Equal parts vinegar and water make a brine that suits almost any vegetable."},
			{"weeknight soup", "cooking", "When it tastes flat, try a squeeze of lemon before more salt."},
			{"balcony tomatoes", "garden", "A bigger pot forgives a missed watering."},
			{"composting", "garden", "A heap that smells wants more dry leaves and cardboard."},
			{"houseplant cuttings", "garden home", "Cut just below a node, because that is where the roots come from."},
			{"birdwatching", "outdoors", "Learn the five commonest songs first, and the rare ones will stand out."},
			{"stargazing", "outdoors science", "Give your eyes twenty minutes of darkness before you judge the sky."},
			{"hill walking", "outdoors", "Set off a little cold; you will be warm in ten minutes."},
			{"tide pools", "outdoors science", "Arrive an hour before low tide and follow the water out."},
			{"map reading", "outdoors travel", "Turn the map until it matches the ground, then keep a thumb on where you are."},
			{"night trains", "travel", "Pack one small bag for the berth, so that the big one stays shut."},
			{"bicycle repair", "home outdoors", "Find what caused the puncture before you fit the new tube."},
			{"watercolour", "art", "Work from light to dark, and leave more white paper than feels right."},
			{"urban sketching", "art travel", "Draw the big shapes first; the windows can wait."},
			{"film photography", "art photography", "With colour negative film, too much light is safer than too little."},
			{"bookbinding", "craft books", "Fold along the grain of the paper and the pages will lie flat."},
			{"hand-cut joinery", "craft", "Saw on the waste side of the line, then pare down to it."},
			{"visible mending", "craft home", "Start the stitches well outside the hole, where the cloth is still sound."},
			{"jazz piano", "music", "The third and the seventh say nearly everything about a chord."},
			{"sight-reading", "music learning", "Keep the pulse going, even if it costs you some notes."},
			{"spaced repetition", "learning", "One fact to a card. A card that keeps failing is usually two cards."},
			{"journaling", "writing", "Three honest lines beat a page that you never start."},
			{"slow reading", "books learning", "Close the book after each chapter and say what it claimed."},
			{"cache invalidation", "programming caching", "Ask how an entry learns that it is wrong before you ask how long it lives."},
			{"cursor paging", "programming databases", "Remember the last row that you saw, not how many you skipped."},
			{"SQL indexing", "programming databases", "Read the query plan before adding an index, and again afterwards."},
			{"profiling Go", "programming go", "Measure first: the slow part is rarely the one that looks clever."},
			{"table-driven testing", "programming go", "Name each case for the behaviour that it protects."},
			{"code review", "programming writing", "Small changes get read; large ones get skimmed."},
		},
		angles: []angle{
			{
				"A beginner's week of {subject}", "Seven days, a few mistakes, and one thing worth passing on. {tip}",
				"I gave {subject} half an hour a day for a week. This is how it went.\n\n## The week\n\n| Days | Mood | Progress |\n|---|---|---|\n| 1–2 | Curious | Mostly reading |\n| 3–5 | Puzzled | Every mistake once |\n| 6–7 | Hooked | One small success |\n\n## What made the difference\n\n> {tip}\n\nNext week I will do the same again, only **slower**.\n",
			},
			{
				"The best advice I ever got about {subject}", "{tip} It took me a year to believe it.",
				"It fits on the back of an envelope:\n\n> {tip}\n\nI nodded, and ignored it for a year. Advice like this sounds *too simple* until you have tried everything else.\n\n## Why it stuck\n\n- It needs nothing new.\n- You can tell the same day whether it worked.\n- It is easy to pass on, so here it is.\n",
			},
			{
				"{Subject}: a checklist", "What I look over before I begin, kept short enough to use. {tip}",
				"Whenever {subject} goes badly for me, I have skipped one of these.\n\n1. Decide what *good enough* looks like today.\n2. Lay out everything before starting.\n3. {tip}\n4. Change **one thing** at a time.\n5. Write down what happened.\n\nThe last step is the dull one, and the one that pays.\n",
			},
			{
				"Notes from a year of {subject}", "Twelve months of notes come down to this. {tip}",
				"I kept a plain text log of {subject} for a year. An entry looks like this:\n\n```text\ntried:  the same as last time, with one change\nresult: better, and I know why\nnext:   do it again before trusting it\n```\n\n## What the log says\n\nShort, regular sessions beat long, rare ones. And one line turns up again and again:\n\n> {tip}\n",
			},
			{
				"Why I came back to {subject}", "I gave it up once. A single idea made the second try different. {tip}",
				"The first time, I wanted to be good at {subject} straight away, and stopped within a month.\n\n## The second try\n\nThis time I asked for less: turn up, pay attention, stop while it is still fun. I also took one tip seriously.\n\n**{tip}**\n\n---\n\nIf you have something waiting in a drawer, this weekend would do.\n",
			},
		},
	}
}

func chinese() *language {
	return &language{
		writers: []writer{
			{"sample-panda", "示例熊猫", "吃竹子，也写笔记。"},
			{"placeholder-crane", "占位仙鹤", "先替真正的作者站一会儿。"},
			{"mock-koi", "模拟锦鲤", "愿你的缓存次次命中。"},
			{"fixture-cat", "测试橘猫", "每次运行前都会重置。"},
		},
		comments: []string{"周末试了一下，真的管用。", "如果再来一次，你会改哪一步？", "先收藏了，谢谢分享！", "**一次只改一处**，这句说到我心里了。", "有没有适合入门的书？"},
		replies:  []string{"我也是。", "有道理，之前没想到。", "再坚持一周看看。"},
		subjects: []subject{
			{"泡绿茶", "茶 生活", "水烧开后晾一会儿再冲，茶汤就不容易苦。"},
			{"包饺子", "美食", "面团多醒半小时，擀皮会轻松很多。"},
			{"做蛋炒饭", "美食", "隔夜饭水分少，更容易炒得粒粒分明。"},
			{"熬粥", "美食 生活", "水要一次加足，小火慢慢来。"},
			{"练书法", "书法 学习", "先读帖再动笔，看清楚比写得多更重要。"},
			{"画水墨", "绘画", "留白也是画的一部分。"},
			{"学围棋", "围棋 学习", "每天做几道死活题，比背定式更管用。"},
			{"读古诗", "读书", "先出声读三遍，再去看注释。"},
			{"写读书笔记", "读书 学习", "合上书，用自己的话复述一遍。"},
			{"养多肉", "园艺 生活", "等土干透了再浇水，一次浇透。"},
			{"城市漫步", "旅行", "离开主路一个街口，往往就有惊喜。"},
			{"手机摄影", "摄影", "先找光，再找景。"},
			{"晨跑", "运动", "能边跑边说话，就是合适的速度。"},
			{"整理房间", "生活", "给每样东西一个固定的位置。"},
			{"设计缓存", "编程 caching", "先想清楚数据何时失效，再决定缓存多久。"},
			{"写单元测试", "编程 go", "先看到测试失败，才能相信它的通过。"},
		},
		angles: []angle{
			{
				"{subject}的第一周", "七天，几次失误，还有一条值得分享的经验：{tip}",
				"这一周，我每天花半小时{subject}。\n\n## 七天记录\n\n| 时间 | 心情 | 进展 |\n|---|---|---|\n| 头两天 | 好奇 | 到处查资料 |\n| 中间三天 | 困惑 | 把错误都犯了一遍 |\n| 最后两天 | 着迷 | 有了一点起色 |\n\n## 最有用的一句话\n\n> {tip}\n\n下周继续，只是要**再慢一点**。\n",
			},
			{
				"关于{subject}，我听过最好的建议", "{tip}道理很简单，我却过了一年才相信。",
				"只有一句话：\n\n> {tip}\n\n当时我点点头，转身就忘了。别的办法都试过之后，才明白它的好。\n\n## 为什么管用\n\n- 不用添置任何东西。\n- 当天就能看到效果。\n- 很容易讲给别人听。\n",
			},
			{
				"{subject}之前，先看这张清单", "只有五条，短到真的会去用。{tip}",
				"每次{subject}不顺利，多半是漏了其中一条。\n\n1. 想好今天做到什么程度就够了。\n2. 动手之前把东西备齐。\n3. {tip}\n4. 一次只改**一个地方**。\n5. 把结果记下来。\n\n最后一条最枯燥，也最值得。\n",
			},
			{
				"坚持{subject}一年之后", "十二个月的笔记，归结起来就是这一句：{tip}",
				"这一年，我用纯文本记下了每一次{subject}：\n\n```text\n做法：和上次一样，只改一处\n结果：好了一些，而且知道原因\n下次：再试一遍才算数\n```\n\n## 回头看\n\n少量多次，胜过偶尔突击。有一句话反复出现：\n\n> {tip}\n",
			},
			{
				"我为什么重新开始{subject}", "放弃过一次，第二次却不一样了。{tip}",
				"第一次{subject}时，我急着看到成果，不到一个月就停了。\n\n## 第二次\n\n这回我只要求自己按时开始、专心去做、趁还有兴致就收手。另外记住了一点：\n\n> {tip}\n\n---\n\n如果你也有搁下的爱好，这个周末就很合适。\n",
			},
		},
	}
}
