//! The English and Chinese that rules read. Word lists are separated by spaces, phrase lists by `|`.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::base::text::{clip, is_han, spaced_words, words};

const FINDING: &str = "list search find query browse lookup";
const READING: &str = "get read fetch retrieve show view describe check count download export inspect preview \
    validate verify calculate compute estimate compare diff analyze analyse summarize explain echo ping print";
const WRITING: &str = "create add update delete remove set write edit modify insert upsert append put patch post \
    send submit cancel pay order place redeem transfer refund purchase buy charge withdraw deposit book reserve move \
    rename copy upload merge push commit publish approve unapprove reject assign unassign archive restore reset \
    revert save store install uninstall deploy enable disable grant revoke invite subscribe unsubscribe register \
    link unlink attach detach clear purge destroy drop kill restart fork protect unprotect reply transition promote \
    import apply claim bind replace change lock unlock reopen close";
/// Verbs that do not say whether anything is written.
const OTHER_VERBS: &str = "accept acknowledge act activate adjust aggregate allow annotate answer ask audit \
    authenticate authorize backup batch block branch build bulk call capture checkout choose classify clean click \
    clone collect comment compile complete compress configure confirm connect convert crawl deactivate debug decode \
    decrypt deny detect disconnect discover dismiss dispatch do drag draw dump emit emulate encode encrypt end enter \
    evaluate execute exit expand extract fill filter finish fix flush focus follow format forward generate go grep \
    gzip handle hide hover identify index init initialize invoke join label launch leave lint load locate log login \
    logout look make manage map mark match measure migrate monitor mute navigate notify open optimize parse pause \
    pin plan play poll predict prepare press process provision pull quote rank rate rebase recommend record \
    refresh release reload render reorder repair report request rerun resize resolve resume retry review rollback \
    rotate run sample scale scan schedule scrape scroll select share ship sign simulate snapshot sort split stage \
    star start stop stream suggest switch sync tag take test think toggle trace track train transcribe transform \
    translate trigger type undo unpin unzip upgrade use visit vote wait watch zip";
/// These are as often things as deeds: `order_status`, `store_hours`, `post_search`.
const ALSO_NOUNS: &str =
    "order store book place post commit link transfer charge deposit purchase merge change";
/// With one of these in a name, a first word such as `order` is the thing that is read.
const READ_ABOUT: &str = "status history detail details info hours";
const CHINESE: [(&str, Action); 3] = [
    ("列出|搜索|查找|检索|列表", Action::Find),
    ("查询|获取|查看|读取|计算|返回|预览", Action::Read),
    (
        "创建|新建|新增|添加|删除|移除|更新|修改|设置|提交|发送|取消|支付|付款|下单|兑换|转账|退款|购买|保存|上传|领取|绑定",
        Action::Write,
    ),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Find,
    Read,
    Write,
}

static VERBS: LazyLock<HashMap<&str, Option<Action>>> = LazyLock::new(|| {
    let lists = [
        (OTHER_VERBS, None),
        (WRITING, Some(Action::Write)),
        (READING, Some(Action::Read)),
        (FINDING, Some(Action::Find)),
    ];
    lists
        .into_iter()
        .flat_map(|(list, action)| list.split(' ').map(move |verb| (verb, action)))
        .collect()
});

pub fn is_in(list: &str, word: &str) -> bool {
    list.contains(word) && list.split(' ').any(|known| known == word)
}

pub fn is_verb(word: &str) -> bool {
    VERBS.contains_key(word)
}

fn action_of(word: &str) -> Option<Action> {
    *VERBS.get(word)?
}

/// What a tool does, going by its name and else by how its description starts.
pub fn action(name: &[String], description: &str) -> Option<Action> {
    let is_plain_verb =
        |word: &&String| is_verb(word) && !is_in("batch bulk", word) && !is_in(ALSO_NOUNS, word);
    if let Some(verb) = name.iter().find(is_plain_verb) {
        let by_name = action_of(verb);
        if name.first() == Some(verb) {
            return by_name;
        }
        if name.last() == Some(verb) && by_name.is_some() {
            return by_name;
        }
        return opening_action(description).or(by_name);
    }
    let stated = chinese_action(&name.concat()).or_else(|| opening_action(description));
    if stated.is_some() || name.iter().any(|word| is_in(READ_ABOUT, word)) {
        return stated;
    }
    action_of(name.first()?)
}

fn opening_action(description: &str) -> Option<Action> {
    let opening = clip(description.trim_start(), 40);
    let first = words(&opening).into_iter().next().unwrap_or_default();
    if is_in("return returns", &first) {
        return Some(Action::Read);
    }
    action_of(&first)
        .or_else(|| action_of(&singular(&first)))
        .or_else(|| chinese_action(&clip(&opening, 8)))
}

fn chinese_action(text: &str) -> Option<Action> {
    let earliest = |(verbs, action): (&str, Action)| {
        Some((
            verbs.split('|').filter_map(|verb| text.find(verb)).min()?,
            action,
        ))
    };
    CHINESE
        .into_iter()
        .filter_map(earliest)
        .min_by_key(|(at, _)| *at)
        .map(|(_, action)| action)
}

pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '。']).flat_map(|line| line.split(". "))
}

pub fn singular(word: &str) -> String {
    match word.strip_suffix("ies") {
        Some(stem) => format!("{stem}y"),
        None if ["sses", "ches", "shes", "xes"]
            .iter()
            .any(|ending| word.ends_with(ending)) =>
        {
            word[..word.len() - 2].to_owned()
        }
        None => word
            .strip_suffix('s')
            .filter(|stem| !stem.ends_with(['s', 'u']))
            .unwrap_or(word)
            .to_owned(),
    }
}

/// A description, ready for matching whole words.
pub struct Text<'t> {
    pub raw: &'t str,
    /// Its words, with a space before and after each.
    spaced: String,
}

impl<'t> Text<'t> {
    pub fn new(raw: &'t str) -> Self {
        Self {
            raw,
            spaced: spaced_words(&clip(raw, 20_000)),
        }
    }

    /// Whether it has one of the phrases. A `*` at the end of one allows any ending.
    pub fn says(&self, phrases: &str) -> bool {
        self.find(phrases).is_some()
    }

    pub fn find<'p>(&self, phrases: &'p str) -> Option<&'p str> {
        phrases.split('|').find(|phrase| {
            let stem = phrase.trim_end_matches('*');
            if phrase.chars().any(is_han) {
                return self.raw.contains(phrase);
            }
            self.spaced.contains(stem)
                && self
                    .spaced
                    .contains(&[" ", stem, if stem == *phrase { " " } else { "" }].concat())
        })
    }

    /// Two Chinese characters count as one word.
    pub fn word_count(&self) -> usize {
        let han = self.raw.chars().filter(|single| is_han(*single)).count();
        self.spaced
            .split_ascii_whitespace()
            .count()
            .saturating_sub(han / 2)
    }
}

/// A word in a description that may be the name of a tool or an argument.
pub struct Mention<'t> {
    pub name: &'t str,
    pub before: &'t str,
    pub after: &'t str,
}

impl Mention<'_> {
    pub fn is_compound(&self) -> bool {
        self.name.contains(['_', '-'])
            || self
                .name
                .as_bytes()
                .windows(2)
                .any(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase())
    }

    /// "Replaces get_menu" is true of a tool that is gone.
    pub fn is_history(&self) -> bool {
        let lead = self.before[self
            .before
            .ceil_char_boundary(self.before.len().saturating_sub(24))..]
            .to_lowercase();
        [
            "replaces",
            "formerly",
            "previously",
            "renamed from",
            "supersedes",
            "取代",
            "原名",
        ]
        .iter()
        .any(|it| lead.contains(it))
    }

    /// Whether it is written as a name. `search` alone is only a word.
    pub fn is_code(&self) -> bool {
        let is_quoted = self.before.ends_with(['`', '"', '\'', '“', '「'])
            && self.after.starts_with(['`', '"', '\'', '”', '」']);
        let is_labelled = [
            " tool",
            " argument",
            " parameter",
            "()",
            "=",
            " 工具",
            "工具",
            " 参数",
            "参数",
        ]
        .iter()
        .any(|it| self.after.starts_with(it));
        // `query: the text to find`, as in a docstring's list of arguments.
        let heads_line =
            self.after.starts_with(':') && self.before.trim_end_matches([' ', '-']).ends_with('\n');
        let in_chinese =
            self.before.trim_end().ends_with(is_han) && self.after.trim_start().starts_with(is_han);
        self.is_compound() || is_quoted || is_labelled || heads_line || in_chinese
    }
}

pub fn mentions(text: &str) -> impl Iterator<Item = Mention<'_>> {
    let runs =
        text.split(|single: char| !(single.is_ascii_alphanumeric() || "_-.".contains(single)));
    runs.map(|run| run.trim_matches(['-', '.']))
        .filter(|name| !name.is_empty())
        .map(|name| {
            let start = name.as_ptr() as usize - text.as_ptr() as usize;
            Mention {
                name,
                before: &text[..start],
                after: &text[start + name.len()..],
            }
        })
}

/// The rest of a pattern from each character that is not escaped, and whether that stands in a class.
pub fn pattern_syntax(pattern: &str) -> impl Iterator<Item = (&str, bool)> {
    let (mut is_escaped, mut in_class) = (false, false);
    pattern.char_indices().filter_map(move |(at, single)| {
        if std::mem::take(&mut is_escaped) {
            return None;
        }
        is_escaped = single == '\\';
        in_class = (in_class || single == '[') && single != ']';
        Some((&pattern[at..], in_class))
    })
}
