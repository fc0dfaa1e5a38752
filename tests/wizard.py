"""The import pages, driven without a browser."""

from django.core.files.uploadedfile import SimpleUploadedFile


class Wizard:
    """Drops a file, then submits the form as a browser would, with some of its fields changed."""

    def __init__(self, person, path, content="", name="table.csv", *, pasted=None):
        self.person = person
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        self._post(person.url(path), {"file": file} if pasted is None else {"pasted": pasted})

    def _post(self, url, data):
        self.response = self.person.browser.post(url, data, follow=True)
        assert self.response.status_code == 200
        self.url = self.response.wsgi_request.get_full_path()
        return self.response.text

    def change(self, **changes):
        form = self.response.context["form"]
        data = {field.name: field.value() for field in form if field.value() not in (None, False)}
        for name, value in changes.items():
            data[name.replace("_", "-") if name[-1].isdigit() else name] = value
        return self._post(self.url, data)

    def confirm(self, **changes):
        return self.change(confirm="", **changes)
