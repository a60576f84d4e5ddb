from markdown_it import MarkdownIt

from dpviz.charts.escaping import html_text, markdown_text, plotly_text


def test_markdown_renders_as_the_text_itself():
    text = "# ![x](y) *a* _b_ `c` <b> $d$ [e](f) \\ &amp; 1. |"
    assert MarkdownIt().render(markdown_text(text)) == f"<p>{html_text(text)}</p>\n"


def test_addresses_and_shortcodes_are_broken_invisibly():
    shown = markdown_text("http://a.test www.a.test me@a.test :smile: :material/home:").replace("\\", "")
    assert not any(trigger in shown for trigger in ("://", "www.", "@a", ":smile:", ":material/home:"))


def test_plotly_gets_no_tags_and_no_template_fields():
    shown = plotly_text('<a href="x">%{y}</a>')
    assert "<" not in shown
    assert "%{" not in shown
