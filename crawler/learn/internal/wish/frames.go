package wish

// framing lists the words with which people ask for pages, whatever the subject.
var framing = map[string]string{
	"en": `want wanted need would like please looking look find get give show collect gather fetch crawl seek seeking interested
		page pages webpage webpages site sites website websites article articles document documents documentation docs
		information info material materials resources content anything everything something things stuff
		related relating regarding concerning explain explains explaining describe describes describing discuss discusses
		discussing cover covers covering deal deals dealing talk talks mention mentions say says work works made using
		topic topics subject including especially e g eg etc m d ll`,
	"es": `quiero quisiera busco buscar busca buscando necesito encuentra encontrar dame recopila interesa interesan gustaría
		página páginas artículo artículos documento documentos documentación información textos acerca relacionados
		relacionadas traten tratan hablen hablan expliquen explican tema temas cómo ejemplo`,
	"de": `möchte suche suchen brauche finde finden sammle zeige bitte gerne interessiere seite seiten webseiten artikel dokumente
		dokumentation informationen texte beiträge thema themen erklären erklärt beschreiben behandeln geht beispiel etwa`,
	"fr": `veux voudrais cherche chercher recherche besoin trouve trouver trouvez donne page pages article articles document documents
		documentation informations textes propos concernant sujet parlent traitent expliquent comment exemple`,
	"it": `voglio vorrei cerco cercare cerca trova trovare serve servono raccogli pagina pagine articolo articoli documenti
		documentazione informazioni testi riguardo riguardanti argomento parlano trattano spiegano esempio`,
	"pt": `quero gostaria procuro procurando busco preciso encontre encontrar página páginas artigo artigos documentos documentação
		informações textos sobre acerca respeito tema assunto falam tratam explicam exemplo`,
	"nl": `wil graag zoek zoeken vind vinden verzamel pagina s artikel artikelen documenten documentatie informatie teksten
		onderwerp gaan uitleggen beschrijven zoals bijvoorbeeld`,
	"ru": `хочу ищу найди найти найдите нужны нужна собери страницы страниц статьи статей документы документацию документация
		информацию информация материалы тексты тему теме например`,
	"sv": `vill söker letar hitta behöver sidor artiklar dokument dokumentation information texter handlar ämnet`,
	"da": `vil gerne søger leder find finde sider artikler dokumenter dokumentation information tekster handler emnet`,
	"no": `vil gjerne søker leter finn finne sider artikler dokumenter dokumentasjon informasjon tekster handler emnet`,
}
