# Debian's searx with one engine, an index on loopback, so that it asks nothing of the network. The test fills in the addresses.
general: {debug: false, instance_name: test, contact_url: false, enable_stats: false}
brand: {}
search: {safe_search: 0, autocomplete: "", default_lang: "", ban_time_on_fail: 5, max_ban_time_on_fail: 120}
server: {port: $PORT, bind_address: 127.0.0.1, secret_key: only-for-a-test, base_url: false, image_proxy: false, http_protocol_version: "1.1", method: GET}
ui:
  static_path: /usr/share/python3-searx/static
  templates_path: /usr/share/python3-searx/templates
  default_theme: oscar
  default_locale: en
  autofocus: false
  archive_today: false
outgoing: {request_timeout: 20.0, useragent_suffix: "", pool_connections: 1, pool_maxsize: 4}
engines:
  - name: index
    engine: json_engine
    shortcut: ix
    categories: general
    enable_http: true
    paging: true
    search_url: $INDEX/?q={query}&page={pageno}
    url_query: url
    title_query: title
    content_query: content
locales: {en: English}
doi_resolvers: {none: "http://doi.invalid/"}
default_doi_resolver: none
