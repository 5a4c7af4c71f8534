' The way to Python. It raises an error that says why there is none.
Private Function ReadyXLPy() As Object
    Dim server As Object
{% if not is_addin %}
    ' The add-in knows this user's Python, and fits its version of xlwings.
    If AddinCanServe() Then
        Set server = Application.Run("{{ addin }}!SidesxlServer")
        If server Is Nothing Then Err.Raise 1000, , Application.Run("{{ addin }}!SidesxlStartFailure")
        Set ReadyXLPy = server
        Exit Function
    End If
{% endif %}
    Set server = SidesxlServer()
    If server Is Nothing Then Err.Raise 1000, , startFailure
    Set ReadyXLPy = server
End Function

{% if not is_addin %}
Private Function AddinCanServe() As Boolean
    Dim found As String
    If Environ("SIDESXL_PYTHON") <> "" Then Exit Function
    On Error GoTo absent
    ' Without this line, Run would open any file of that name in the current folder.
    found = Application.Workbooks("{{ addin }}").Name
    found = Application.Run("{{ addin }}!SidesxlStartFailure")
    AddinCanServe = True
absent:
End Function

{% endif %}
' Workbooks call the next two functions in the add-in, so their names must stay. They raise no
' error, because an error does not cross from one file's macros to another's.
Public Function SidesxlServer() As Object
    If startFailure <> "" Then Exit Function
    On Error GoTo failed
#If Mac Then
    Err.Raise 1000, , "The functions need Excel for Windows."
#End If
    ' The DLL would wait a minute to find this out.
    If InStr(Application.Path, "\WindowsApps\") > 0 Then Err.Raise 1000, , "This Excel is from the Microsoft Store."
    Set SidesxlServer = XLPy()
    Exit Function
failed:
    startFailure = "Excel cannot reach Python. " & Cause(Err.Number, Err.Description) & _
        " 'sidesxl doctor', or Check set-up on the sidesxl tab, says more. Afterwards restart Excel and press Ctrl+Alt+F9." & _
        " An .xlsx from sidesxl needs no Python."
End Function

Public Function SidesxlStartFailure() As String
    SidesxlStartFailure = startFailure
End Function

Private Function Cause(ByVal code As Long, ByVal said As String) As String
    Dim python As String, wasNotStarted As Boolean, hasStopped As Boolean
    wasNotStarted = InStr(said, "Could not create Python process") > 0
    hasStopped = InStr(said, "Python process exited") > 0
    If code = 1000 And Not (wasNotStarted Or hasStopped) Then
        Cause = said
        If Right$(said, 1) <> "." Then Cause = said & "."
        Exit Function
    End If
    python = GetConfig("INTERPRETER_WIN")
    If python = "pythonw" Then
        Cause = "No Python with sidesxl was found. {{ reinstall }}"
    ElseIf Not FileExists(python) Then
        Cause = "There is no " & python & ". {{ reinstall if is_addin else "Correct the variable SIDESXL_PYTHON." }}"
    ElseIf wasNotStarted Then
        Cause = "Windows did not let it start " & python & ". A security rule may forbid that."
    ElseIf hasStopped Then
        Cause = python & " stopped as it started. sidesxl may be missing there."
    Else
        Cause = "The DLL of xlwings " & XLWINGS_VERSION & " did not load from beside " & python & ". {{ reinstall }}"
    End If
End Function

' SUM would skip a message in a cell, so the cell gets an error. {{ status }}() gives the reason.
Private Function Unreachable() As Variant
    Unreachable = CVErr({{ errors["#N/A"] }})
{% if is_addin %}
    ' The user's own workbook has no cell for the reason, so it is shown once.
    If hasTold Or startFailure = "" Then Exit Function
    hasTold = True
    If Application.UserControl Then MsgBox startFailure, vbExclamation, "sidesxl"
{% endif %}
End Function

