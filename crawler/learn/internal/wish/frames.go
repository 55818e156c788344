package wish

import (
	"regexp"
	"strings"
)

// unspacedFraming is the same for Chinese and Japanese, whose words must be cut out of the text. The longer come first.
var unspacedFraming = regexp.MustCompile(strings.Join(strings.Fields(`
	我想要 我想 我要 我需要 我在 请帮我 帮我 给我 寻找 查找 搜索 收集 找一些 找到 想找 一些 所有 关于 關於 有关 有關 相关 相關 方面 介绍 介紹 讨论 讲述
	博客 部落格 博文 文章 帖子 网页 網頁 页面 頁面 内容 內容 资料 資料 比如 例如 包括 以及 或者 ^找 ^请 的 ^看
	を探しています を探して を集めて が欲しい がほしい について に関する ください ブログ ページ 記事 など`), "|"))

var unspacedAnd = regexp.MustCompile(`(\p{Han}{2})[和与與或及](\p{Han}{2})`)

var talkAbout = regexp.MustCompile(`\btalk(?:s|ing)? about\b`) // alone, talks are a subject

// unframed takes out the framing that is no word of its own, unless that is all of it.
func unframed(text string) string {
	rest := talkAbout.ReplaceAllString(text, "about")
	for range 2 { // "I want" may stand before "to find"
		rest = strings.TrimSpace(unspacedFraming.ReplaceAllString(rest, " "))
	}
	rest = unspacedAnd.ReplaceAllString(rest, "$1 $2")
	if letters.MatchString(rest) {
		return rest
	}
	return text
}

// framing lists the words with which people ask for pages, whatever the subject.
var framing = map[string]string{
	"en": `want wanted need would like please looking look find get give show collect gather fetch crawl seek seeking interested
		page pages webpage webpages site sites website websites blog blogs post posts somebody someone article articles document documents documentation docs
		information info material materials resources content anything everything something things stuff
		related relating regarding concerning explain explains explaining describe describes describing discuss discusses
		discussing cover covers covering deal deals dealing mention mentions say says work works made using
		topic topics subject including especially e g eg etc m d ll`,
	"es": `quiero quisiera busco buscar busca buscando necesito encuentra encontrar dame recopila interesa interesan gustaría
		blog blogs entradas página páginas artículo artículos documento documentos documentación información textos acerca relacionados
		relacionadas traten tratan hablen hablan expliquen explican tema temas cómo ejemplo`,
	"de": `möchte suche suchen brauche finde finden sammle zeige bitte gerne interessiere seite seiten webseiten artikel dokumente
		dokumentation informationen texte blog blogs blogbeiträge beitrag beiträge thema themen erklären erklärt beschreiben behandeln geht beispiel etwa`,
	"fr": `veux voudrais cherche chercher recherche besoin trouve trouver trouvez donne page pages blog blogs billet billets article articles document documents
		documentation informations textes propos concernant sujet parlent traitent expliquent comment exemple`,
	"it": `voglio vorrei cerco cercare cerca trova trovare serve servono raccogli blog post pagina pagine articolo articoli documenti
		documentazione informazioni testi riguardo riguardanti argomento parlano trattano spiegano esempio`,
	"pt": `quero gostaria procuro procurando busco preciso encontre encontrar blog blogs posts postagens página páginas artigo artigos documentos documentação
		informações textos sobre acerca respeito tema assunto falam tratam explicam exemplo`,
	"nl": `wil graag zoek zoeken vind vinden verzamel pagina s artikel artikelen documenten documentatie informatie teksten
		onderwerp gaan uitleggen beschrijven zoals bijvoorbeeld`,
	"ru": `хочу ищу найди найти найдите нужны нужна собери страницы страниц статьи статей документы документацию документация
		информацию информация материалы тексты тему теме например`,
	"sv": `vill söker letar hitta behöver sidor artiklar dokument dokumentation information texter handlar ämnet`,
	"da": `vil gerne søger leder find finde sider artikler dokumenter dokumentation information tekster handler emnet`,
	"no": `vil gjerne søker leter finn finne sider artikler dokumenter dokumentasjon informasjon tekster handler emnet`,
}
