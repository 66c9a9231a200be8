"""A script's calls, as Cursor's backend announces them, has the bridge run them, and reports their results."""

from tests.vendors.cursor_wire import json_entries, message
from tests.vendors.script import Ask, Edit, OurTool, Plan, Read, Shell, Subagent, Todos, Write


class Tools:
    """Each method returns what the model hears of the call."""

    def __init__(self, run, id, update):
        self.run = run
        self.id = id
        self.update = update

    def play(self, step):
        def path(name):
            return name if name.startswith("~") else self.run.script.path(name)

        match step:
            case Shell():
                return self.shell(step.command)
            case Read():
                return self.read(path(step.path))
            case Write():
                return self.edit(path(step.path), None, step.content)
            case Edit():
                return self.edit(path(step.path), step.old, step.new)
            case Ask():
                question = {"question": step.question, "options": step.options, "multiple": step.multiple}
                return self.custom("ask_user", {"questions": [question]})
            case OurTool():
                return self.custom(step.name, step.arguments)
            case Plan():
                self.begin(17, message(_1=step.text))
                return self.end(message(_1=b""), "The plan was made.")
            case Todos():
                todos = [message(_1=str(n), _2=text, _3=1 if n else 2) for n, text in enumerate(step.texts)]
                self.begin(9, message(_1=todos))
                return self.end(message(_1=message(_1=todos)), "The list was updated.")
            case Subagent():
                self.begin(19, message(_1="A helper", _2=step.prompt))
                answer = self.run.converse([["user", step.prompt]], self.nested, lambda _: None)
                return self.end(message(_1=b""), answer)
        raise NotImplementedError(step)

    def begin(self, field, arguments):
        self.field, self.arguments = f"_{field}", arguments
        self.update(message(_2=message(_1=self.id, _2=message(**{self.field: message(_1=arguments)}))))

    def end(self, result, heard):
        call = message(**{self.field: message(_1=self.arguments, _2=result)})
        self.update(message(_3=message(_1=self.id, _2=call)))
        return heard

    def nested(self, update):
        self.run.update(message(_15=message(_1=self.id, _2=message(_2=message(_1=update)))))

    def shell(self, command):
        parsed = message(_2=message(_1=command.split()[0], _3=command))
        arguments = message(_1=command, _3=600_000, _4=self.id, _8=parsed)
        self.begin(1, arguments)
        output = ""
        for event in self.run.execute(14, arguments):
            if refusal := event.raw(5) or event.raw(6):
                return self.end(message(_4=refusal), event.at(5).text(3) or event.at(6).text(3))
            if event.all(3):
                code = event.at(3).raw(1) or 0
                result = message(_1=command, _3=code, _5=output)
                return self.end(message(**{"_2" if code else "_1": result}), output)
            if event.all(1) or event.all(2):
                output += event.at(1).text(1) + event.at(2).text(1)
                self.update(message(_12=event.data))
        return output

    def read(self, path):
        self.begin(8, message(_1=path))
        text, problem = self.contents(path)
        return self.end(
            message(_2=message(_1=problem)) if problem else message(_1=message(_1=text)), problem or text
        )

    def edit(self, path, old, new):
        self.begin(12, message(_1=path))
        problem = None
        if old is not None:
            text, problem = self.contents(path)
            new = text.replace(old, new)
        if not problem:
            result = next(self.run.execute(3, message(_1=path, _2=new, _3=self.id)))
            problem = not result.all(1) and (result.at(5).text(2) or "The write failed.")
        if problem:
            return self.end(message(_7=message(_1=path, _2=problem)), problem)
        return self.end(message(_1=message(_1=path, _7=new)), "The file was written.")

    def contents(self, path):
        result = next(self.run.execute(7, message(_1=path, _2=self.id)))
        return result.at(1).text(2), not result.all(1) and (result.at(3).text(2) or "The read failed.")

    def custom(self, name, arguments):
        server = "custom-user-tools"
        call = message(_1=f"{server}-{name}", _2=json_entries(arguments), _3=self.id, _4=server, _5=name)
        self.begin(15, call)
        result = next(self.run.execute(11, call))
        return self.end(result.data, result.at(1, 1, 1).text(1) or result.data.decode(errors="replace"))
