from tests.browser.conftest import browser, open_page, visit  # noqa: F401
from tests.browser.driving import answer_dialog, fill, go, inspect, press, says


def test_label_studio_is_linked_synced_and_unlinked_on_the_page(api, study, visit, label_studio):  # noqa: F811
    page = visit("lab")
    press(page, "Add a server")
    server = {"Kind": "Label Studio", "Name": "On the page", "Address": label_studio.url}
    answer_dialog(page, "Add", server | {"Key": label_studio.token})
    api.post(f"{study}/batches", size=3)
    account, _ = label_studio.accounts
    page = visit(study, "platform")
    fields = {"Platform": f"On the page ({label_studio.url})", "Accounts": f"{account} = One"}
    fill(page, fields | {"Seconds between syncs": ""})
    press(page, "Link the study")
    press(page, "Sync now")
    says(page, "3 texts sent")
    project = api.get(f"{study}/link")["project"]
    label_studio.code(project, account, label_studio.next(project, account), ["0:yes", "1:no"])
    press(page, "Sync now")
    says(page, "1 new answer")
    inspect(page, "platform")
    press(page, "Unlink")
    answer_dialog(page, "Unlink")
    says(page, "Link a platform")
    go(page, "Coding")
    says(page, "2 answers to go")
