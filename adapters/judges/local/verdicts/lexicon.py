"""Common English words by their part of speech: enough to tell where a question's subject ends."""

VERBS = frozenset(
    """accept access accompany acquire act adapt add adjust advertise affect agree allow alter amend appeal
    appear append apply approve archive arrive ask assign associate assume attach attend audit avoid back be
    bear become begin believe belong bill bind block book boot borrow break bring build buy cache call cancel
    capture carry catch cause change charge check choose claim clean clear clone close collect combine come
    commit compare compete compile complete comply compress compute conduct configure confirm connect consent
    consider consist consume contact contain continue control convert copy cost count cover crash create
    cross cut deal decide declare decrease decrypt deduct define delay delegate delete deliver deny depend
    deploy describe destroy detect determine develop die differ disable discard disclose discuss display
    distribute do download drink drive drop earn eat edit employ enable encrypt end enforce engage enrol
    enroll ensure enter exceed exchange exclude execute exist exit expect expire export expose extend fail
    fall feed fetch fill find finish fire fit fix flush fly follow force forward freeze gain generate get
    give go grant grow guarantee handle happen have hear help hide hire hold host ignore implement import
    improve include increase incur inform inherit insert inspect install insure integrate interrupt invite
    invoke involve issue join keep kill know last launch lead learn lease leave lend let limit link list
    listen live load lock log look lose maintain make manage mark match mean measure meet mention merge
    migrate mix monitor mount move need obtain occur offer omit open operate opt order override overwrite owe
    own park parse pass pause pay perform permit persist pick place play post prefer prepare preserve prevent
    print proceed process produce prohibit protect prove provide publish pull purchase push put qualify query
    raise reach read receive recommend record recover recruit reduce refer refund refuse register reject
    release rely remain remember remove rename render renew rent repair repeat replace replicate reply report
    represent reproduce request require resell reset reside resize resolve respond restart restore restrict
    resume retain retrieve retry return reuse reveal reverse review revoke roll rotate run save say scale
    scan schedule search see seek select sell send serve set share ship show shut sign skip sleep smoke
    solicit sort speak spend split stand start stay stop store stream subcontract sublet sublicense submit
    sue supply support survive suspend switch sync take talk teach tell terminate test think throw touch
    track train transfer travel treat trigger trust try turn undergo understand undo update upgrade upload
    use validate vary view visit vote wait waive walk want warn watch wear win withdraw withhold work write""".split()
)
PARTICIPLES = frozenset(
    """been begun bought bound broken brought built caught chosen cut done drawn driven eaten forbidden
    forgotten found frozen given gone got grown had heard held hidden kept known laid left lent lost made
    meant met overridden overwritten paid put read run said seen sent set shown shut sold spent split spoken
    stolen taken taught thought thrown told undergone understood undone withdrawn withheld won worn written
    born""".split()
)
"""Those that do not end in -ed."""
ADJECTIVES = frozenset(
    """able absent accurate active alive atomic automatic aware bad better case cheap compliant complete
    confidential consistent correct current dangerous dependent different due easy empty enough equal
    equivalent exclusive exempt expensive fast final free good idempotent identical illegal important
    independent invalid legal likely mandatory compulsory necessary obsolete off ok okay open optional part
    permanent persistent portable present private public ready read-only relevant safe secure sensitive
    similar slow subject sufficient true false unique unsafe valid void worse worth wrong""".split()
)
"""Those that often follow a form of to be, and have no ending that gives them away."""
