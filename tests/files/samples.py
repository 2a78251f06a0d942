"""Small files of each format, made as their programs make them."""

import io
import zipfile
from xml.sax.saxutils import escape

OFFICE = "http://schemas.openxmlformats.org"
MAIN = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"


def packed(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def word_xml(body):
    return packed(
        {
            "[Content_Types].xml": f'<Types xmlns="{OFFICE}/package/2006/content-types">'
            '<Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Override PartName="/word/document.xml" ContentType="{MAIN}"/></Types>',
            "_rels/.rels": f'<Relationships xmlns="{OFFICE}/package/2006/relationships">'
            f'<Relationship Id="r1" Target="word/document.xml" '
            f'Type="{OFFICE}/officeDocument/2006/relationships/officeDocument"/></Relationships>',
            "word/document.xml": f'<w:document xmlns:w="{OFFICE}/wordprocessingml/2006/main">'
            f"<w:body>{body}</w:body></w:document>",
        }
    )


def word(paragraphs):
    return word_xml("".join(f"<w:p><w:r><w:t>{escape(p)}</w:t></w:r></w:p>" for p in paragraphs))


def pdf(pages, locked=False):
    """A page is a list of lines in Latin-1 without brackets, or None for a scan."""
    kids = " ".join(f"{4 + 2 * k} 0 R" for k in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for k, lines in enumerate(pages):
        shown = "".join(f"({line}) Tj T* " for line in lines or ["7"])
        picture = "" if lines else "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "
        stream = f"{picture}BT /F 9 Tf 12 TL 40 800 Td {shown}ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents {5 + 2 * k} 0 R"
            "/Resources<</Font<</F 3 0 R>>>>>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    file, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, one in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{one}\nendobj\n"
    key = f"<{'ab' * 32}>"
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O{key}/U{key}>>/ID[{key}{key}]" * locked
    trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{lock}>>\nstartxref\n{len(file)}"
    return f"{file}{table}{trailer}\n%%EOF".encode("latin-1")


def nexis_word(texts):
    lines = ["Job Number: 1", "1. Headline 0", "Client/Matter: -None-", "Search Terms: rents"]
    for k, text in enumerate(texts):
        lines += [f"Headline {k}", "The Town Crier", "March 15, 2024 Friday 9:20 AM GMT"]
        lines += ["Copyright 2024 Crier", "Section:\xa0NEWS", "Length:\xa09 words", "Body"]
        lines += [*text.split("\n\n"), "Classification", "Language:\xa0ENGLISH"]
        lines += ["Load-Date:\xa0March 16, 2024", "End of Document"]
    return word(lines)


def nexis_text(texts):
    return "\ufeff\r\nDownload Request: Selected Items\r\n" + "".join(
        f"\n     {k + 1} of {len(texts)} DOCUMENTS\n\n    The Town Crier\n\n"
        f"    March 15, 2024 Friday\n    Edition 1\n\nHeadline {k}\n\nSECTION: NEWS\n\n"
        f"LENGTH: 9 words\n\n{text}\n\nLOAD-DATE: March 16, 2024\n\nLANGUAGE: ENGLISH\n\n"
        "    Copyright 2024 Crier\n    All Rights Reserved\n"
        for k, text in enumerate(texts)
    )


def factiva_indexed(texts):
    def article(k, text):
        fields = {"HD": f"Headline {k}", "PD": "15 March 2024", "SN": "The Town Crier"}
        fields |= {"LP": f"<p>{text}</p>", "AN": f"Document CRIER{k}"}
        rows = (f'<tr><td class="index"><b>{c}</b>&nbsp;<td>{v}' for c, v in fields.items())
        return f'<div class="article enArticle"><table>{"".join(rows)}</table></div>'

    return "".join(article(k, text) for k, text in enumerate(texts))


def factiva_plain(texts):
    return "".join(
        f'<div class="article"><div class="article enArticle"><div id="hd">Headline {k}</div>'
        "<div>9 words</div><div>15 March 2024</div><div>09:20</div><div>The Town Crier</div>"
        f'<p class="articleParagraph">{text}</p><p>Document CRIER{k}</p></div></div>'
        for k, text in enumerate(texts)
    )


def each(pattern, texts):
    return "".join(pattern.format(k=k, text=text) for k, text in enumerate(texts, 1))


def ris(texts):
    return each("TY  - JOUR\nAU  - Doe\nAU  - Roe\nAB  - {text}\nER  - \n\n", texts)


def pubmed(texts):
    return each("\nPMID- 9{k}\nDP  - 2020 Mar\nAB  - {text}\n", texts)


def web_of_science(texts):
    return (
        "FN Clarivate\nVR 1.0\n"
        + each("PT J\nAB {text}\nID RENT\nUT WOS:{k}\nER\n\n", texts)
        + "EF"
    )


def web_of_science_tabbed(texts):
    return "PT\tTI\tID\tAB\tUT\n" + each("J\t\tRENT\t{text}\tWOS:{k}\t\n", texts)


def bibtex(texts):
    return each("@ARTICLE{{key{k},\n  Abstract = {{{text}}},\n}}\n", texts)
